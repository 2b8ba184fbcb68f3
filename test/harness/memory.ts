import { execFileSync } from 'node:child_process';

/** The resident memory of a process and of each of its children, in MiB, by process id. */
export function residentMemory(pid: number): Map<number, number> {
  const table = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'rss='], {
    encoding: 'utf8',
  });
  const processes = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const family = processes.filter(([own, parent]) => own === pid || parent === pid);
  return new Map(family.map(([own, , kibibytes]) => [own, kibibytes / 1024]));
}
