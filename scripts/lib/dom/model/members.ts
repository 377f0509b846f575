// Short ways to model the members of nodes.
import { type Item, nodes } from './tree.ts';

/** Models members that only read. */
export function readers(interfaces: string, members: Record<string, (node: Item) => unknown>): void {
  for (const [key, read] of Object.entries(members)) {
    nodes.implement(interfaces, {
      get [key]() {
        return read(this);
      },
    });
  }
}

/** Models one member that reads and writes. */
export function property(
  interfaces: string,
  key: string,
  read: (node: Item) => unknown,
  write: (node: Item, value: unknown) => void,
): void {
  nodes.implement(interfaces, {
    get [key]() {
      return read(this);
    },
    set [key](value: unknown) {
      write(this, value);
    },
  });
}

/** Models methods; each takes the node first. */
export function methods(
  interfaces: string,
  members: Record<string, (node: Item, ...values: never[]) => unknown>,
): void {
  for (const [key, act] of Object.entries(members)) {
    nodes.implement(interfaces, {
      [key](...values: never[]) {
        if (values.length < act.length - 1) throw new TypeError(`${key} needs ${act.length - 1} argument(s)`);
        return act(this, ...values);
      },
    });
  }
}
