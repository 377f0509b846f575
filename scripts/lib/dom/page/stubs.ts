// Stand-ins for what lies outside the page: the user's dialogs, the clipboard, storage, the network and random numbers.
import { getter, window } from './natives.ts';
import { result } from './result.ts';

const notes: string[] = [];
const stores = { localStorage: new Map<string, string>(), sessionStorage: new Map<string, string>() };
const submissions: Event[] = [];
const prevented = getter<boolean>(Event, 'defaultPrevented');
const SUBMITTED = 'a form is submitted, which leaves the page';
const MODULUS = 2_147_483_647;
let randomState = 1;

export function reseed(seed: number): void {
  randomState = seed * 1_327_217_885 % MODULUS;
}

export function note(what: string): void {
  notes.push(what);
}

/** What has happened outside the tree since the last call, and what is stored. */
export function takeNotes(): string[] {
  for (const event of submissions.splice(0)) if (!prevented(event)) note(SUBMITTED);
  const stored = Object.entries(stores).flatMap(([name, store]) =>
    [...store].map(([key, value]) => `${name} has ${JSON.stringify(key)} = ${JSON.stringify(value)}`).sort()
  );
  return [...notes.splice(0), ...stored];
}

function storage(items: Map<string, string>): object {
  const api = {
    getItem: (key: unknown) => items.get(`${key}`) ?? null,
    setItem: (key: unknown, value: unknown) => void items.set(`${key}`, `${value}`),
    removeItem: (key: unknown) => void items.delete(`${key}`),
    clear: () => items.clear(),
    key: (index: number) => [...items.keys()][index] ?? null,
    get length() {
      return items.size;
    },
  };
  return new Proxy({}, {
    get: (_, key) => key in api ? Reflect.get(api, key) : items.get(key as string),
    set(_, key, value) {
      api.setItem(key, value);
      return true;
    },
    deleteProperty(_, key) {
      api.removeItem(key);
      return true;
    },
    has: (_, key) => key in api || items.has(key as string),
    ownKeys: () => [...items.keys()],
    getOwnPropertyDescriptor: (_, key: string) =>
      items.has(key) ? { value: items.get(key), enumerable: true, configurable: true, writable: true } : undefined,
  });
}

export function installStubs(): void {
  const dialog = (kind: string, reply?: boolean | null) => (message = '') => {
    note(`${kind}: ${message}`);
    return reply;
  };
  Object.assign(window, {
    alert: dialog('alert'),
    confirm: dialog('confirm', true),
    prompt: dialog('prompt', null),
    fetch: () => Promise.reject(new TypeError('Failed to fetch')),
  });
  for (const [name, items] of Object.entries(stores)) {
    Object.defineProperty(window, name, { value: storage(items), configurable: true });
  }
  let copied = '';
  const clipboard = {
    writeText(text: unknown) {
      copied = `${text}`;
      note(`copies: ${copied}`);
      return Promise.resolve();
    },
    readText: () => Promise.resolve(copied),
  };
  Object.defineProperty(navigator, 'clipboard', { value: clipboard });
  HTMLFormElement.prototype.submit = () => note(SUBMITTED);
  window.addEventListener('submit', (event) => event.isTrusted && submissions.push(event), true);

  Math.random = () => {
    result.usedRandom = true;
    randomState = randomState * 48_271 % MODULUS;
    return randomState / MODULUS;
  };
}
