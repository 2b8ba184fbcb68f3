import { readFileSync } from 'node:fs';

/** The bytes that a process and its children have read so far, by the kernel's count. Linux only. */
export function bytesReadBy(pid: number): number {
  const own = Number(/^rchar: (\d+)/.exec(readFileSync(`/proc/${pid}/io`, 'utf8'))?.[1]);
  const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8').match(/\d+/g) ?? [];
  return children.reduce((sum, child) => sum + bytesReadBy(Number(child)), own);
}
