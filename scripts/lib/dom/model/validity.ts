// Constraint validation.
import {
  holdsText,
  isChecked,
  isDisabled,
  isField,
  isTickable,
  numberIn,
  onStep,
  optionsOf,
  radioGroup,
  typeOf,
  valueOf,
} from './controls.ts';
import { unsupported } from './interfaces.ts';
import { children, is, type Item } from './tree.ts';

const EMAIL = /^[\w.!#$%&'*+/=?^`{|}~-]+@[a-z\d]([a-z\d-]{0,61}[a-z\d])?(\.[a-z\d]([a-z\d-]{0,61}[a-z\d])?)*$/i;

export const isValidated = (element: Item): boolean =>
  isField(element) && !isDisabled(element) && !/^(hidden|reset|button)$/.test(typeOf(element)) &&
  (is(element, 'select') || !element.attrs.has('readonly'));

function isMissing(control: Item, type: string, value: string): boolean {
  const group = type === 'radio' ? radioGroup(control) : [control];
  if (!group.some(({ attrs }) => attrs.has('required')) || is(control, 'button')) return false;
  if (isTickable(control)) return !group.some(isChecked);
  if (!is(control, 'select')) return !value && holdsText(type) && isValidated(control);
  const chosen = optionsOf(control).find(isChecked);
  return !chosen || (!value && type === 'select-one' && chosen === children(control)[0]);
}

function mismatches(pattern: string | undefined, value: string): boolean {
  if (pattern === undefined) return false;
  // Browsers compile patterns with the v flag, under which some ordinary character classes are errors.
  if (/\[[^\]]*([(){}/|[]|-\]|&&|--)|\[\^?-/.test(pattern.replace(/\\./g, 'x'))) unsupported(`the pattern ${pattern}`);
  try {
    return !new RegExp(`^(?:${pattern})$`, 'u').test(value);
  } catch {
    return unsupported(`the pattern ${pattern}`);
  }
}

export function validityOf(control: Item): Record<string, boolean> {
  const [type, value] = [typeOf(control), valueOf(control)];
  const filled = is(control, 'input') && value !== '';
  const limited = ['min', 'max', 'step'].some((name) => control.attrs.has(name));
  if (filled && (type === 'url' || (limited && /date|time/.test(type)) || (type === 'email' && /[^ -~]/.test(value)))) {
    unsupported(`validating <input type=${type}>`);
  }
  const numeric = filled && type === 'number';
  return {
    valueMissing: isMissing(control, type, value),
    typeMismatch: filled && type === 'email' && !EMAIL.test(value),
    patternMismatch: filled && /^(text|search|tel|email|password)$/.test(type) &&
      mismatches(control.attrs.get('pattern'), value),
    rangeUnderflow: numeric && Number(value) < numberIn(control, 'min', -Infinity),
    rangeOverflow: numeric && Number(value) > numberIn(control, 'max', Infinity),
    stepMismatch: numeric && !onStep(control, Number(value)),
    customError: !!control.complaint,
    // Only real typing can cause these three.
    tooLong: false,
    tooShort: false,
    badInput: false,
  };
}

export const isInvalid = (element: Item): boolean =>
  isValidated(element) && Object.values(validityOf(element)).includes(true);
