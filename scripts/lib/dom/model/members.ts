// Short ways to model the members of nodes.
import { nodes, type TreeNode } from './tree.ts';
import { unsupported } from './unsupported.ts';

/** Models members that only read. */
export function getters(interfaces: string, members: Record<string, (node: TreeNode) => unknown>): void {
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
  read: (node: TreeNode) => unknown,
  write: (node: TreeNode, value: unknown) => void,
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
  members: Record<string, (node: TreeNode, ...values: never[]) => unknown>,
): void {
  for (const [key, act] of Object.entries(members)) {
    nodes.implement(interfaces, {
      [key](...values: never[]) {
        if (values.length < act.length - 1) unsupported(`${key} with too few arguments`);
        return act(this, ...values);
      },
    });
  }
}
