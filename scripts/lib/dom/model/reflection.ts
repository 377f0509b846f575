// Properties that reflect an attribute, and the attributes whose effects are not modelled.
import { membersOf, splitWords } from './interfaces.ts';
import { getters, property } from './members.ts';
import { hooks, setAttribute } from './tree.ts';
import { unsupported } from './unsupported.ts';

const RENAMED: Record<string, string> = {
  className: 'class',
  htmlFor: 'for',
  defaultValue: 'value',
  defaultChecked: 'checked',
};
const ARIA = membersOf('Element').filter((key) => /^aria(?!.*(Elements?|Notify)$)/.test(key)).join(' ');

type Conversion = { read(text: string | undefined): unknown; write(value: unknown): string | undefined };
const TEXT: Conversion = { read: (text) => text ?? '', write: (value) => `${value}` };
const FLAG: Conversion = { read: (text) => text !== undefined, write: (value) => value ? '' : undefined };
const NULLABLE: Conversion = {
  read: (text) => text ?? null,
  write: (value) => value === null || value === undefined ? undefined : `${value}`,
};
const ADDRESS: Conversion = { read: () => unsupported('resolving a URL'), write: TEXT.write };

function reflect(interfaces: string, keys: string, { read, write }: Conversion): void {
  for (const key of splitWords(keys)) {
    const name = RENAMED[key] ?? key.replace(/^aria/, 'aria-').toLowerCase();
    property(interfaces, key, (element) => read(element.attrs.get(name)), (element, value) => {
      if (value === 'until-found') unsupported('hidden="until-found"');
      setAttribute(element, name, write(value));
    });
  }
}

reflect('Element', 'id className', TEXT);
reflect('Element', `role ${ARIA}`, NULLABLE);
reflect('HTMLElement', 'title', TEXT);
reflect('HTMLElement', 'hidden', FLAG);
reflect('HTMLInputElement HTMLSelectElement HTMLTextAreaElement HTMLButtonElement', 'name', TEXT);
reflect('HTMLInputElement HTMLSelectElement HTMLTextAreaElement HTMLButtonElement', 'disabled', FLAG);
reflect('HTMLInputElement HTMLTextAreaElement', 'placeholder', TEXT);
reflect('HTMLInputElement HTMLTextAreaElement', 'required readOnly', FLAG);
reflect('HTMLInputElement', 'defaultValue min max', TEXT);
reflect('HTMLInputElement', 'defaultChecked', FLAG);
reflect('HTMLLabelElement', 'htmlFor', TEXT);
reflect('HTMLImageElement', 'alt', TEXT);
reflect('HTMLImageElement', 'src', ADDRESS);
reflect('HTMLAnchorElement', 'href', ADDRESS);
getters('HTMLScriptElement', { type: (script) => script.attrs.get('type') ?? '' });

const UNSUPPORTED_ATTRIBUTES = splitWords(
  'autofocus commandfor contenteditable form formmethod inert interestfor is multiple popover popovertarget',
);
hooks.attribute.push(({ localName, attrs }, name) => {
  const value = attrs.get(name);
  if (value === undefined) return;
  const isUnsupported = UNSUPPORTED_ATTRIBUTES.includes(name) ||
    /^(fieldset disabled|select size)$/.test(`${localName} ${name}`) ||
    /^(hidden until-found|method dialog)$/i.test(`${name} ${value}`) ||
    (name === 'tabindex' && !/^-?\d{1,4}$/.test(value));
  if (isUnsupported) unsupported(`the ${name} attribute of <${localName}>`);
});
