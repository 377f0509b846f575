// A case's hidden checks and its reference, as edits to a workspace.
import type { Host } from '../../host/host.ts';
import type { Case } from '../../records/plan.ts';
import { repoOf } from '../../sandbox/workspace/checkout.ts';
import { type Edit, editsOfTree } from '../../sandbox/workspace/edits.ts';
import { editsBetween, editsOfPaths } from '../../sandbox/workspace/git-edits.ts';

export async function checkEdits(host: Host, { key: { checks } }: Case): Promise<Edit[]> {
  if (typeof checks === 'object') return await editsOfPaths(repoOf(host), checks.git, checks.paths);
  return checks ? editsOfTree(host.design.trees[checks], host.blobs) : [];
}

export const hasReference = ({ key }: Case): boolean => typeof key.reference === 'object';

export async function referenceEdits(host: Host, { commit, key: { reference } }: Case): Promise<Edit[]> {
  if (typeof reference !== 'object') return [];
  if ('git' in reference) return await editsBetween(repoOf(host), commit!, reference.git);
  return editsOfTree(host.design.trees[reference.tree], host.blobs);
}
