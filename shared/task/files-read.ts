// Nodes may share a file, so the leader must know which files they read, and not only how many.
// A report tells it in a bit for each split of the task, which is nothing beside the task itself.

import type { Split } from './scan-spec.ts';

function pathOf(split: Split): string | undefined {
  return (split as { readonly file?: { readonly path: string } }).file?.path;
}

export function packFilesRead(splits: readonly Split[], paths: ReadonlySet<string>): Uint8Array {
  const bits = new Uint8Array(Math.ceil(splits.length / 8));
  for (const [at, split] of splits.entries()) {
    if (paths.has(pathOf(split) ?? '')) bits[at >>> 3] |= 1 << (at & 7);
  }
  return bits;
}

/** How many of the files that nodes were given none of them read. */
export function countUnread(
  nodes: readonly { readonly splits: readonly Split[]; readonly bits: Uint8Array | undefined }[],
): number {
  const wasRead = new Map<string | undefined, boolean>();
  for (const { splits, bits } of nodes) {
    for (const [at, split] of splits.entries()) {
      const isSet = bits !== undefined && (bits[at >>> 3] & (1 << (at & 7))) !== 0;
      if (!wasRead.get(pathOf(split))) wasRead.set(pathOf(split), isSet);
    }
  }
  return [...wasRead.values()].filter((isRead) => !isRead).length;
}
