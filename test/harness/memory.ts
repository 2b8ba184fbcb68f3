import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, readlinkSync } from 'node:fs';

/** The resident memory of a process and of each of its children, in MiB, by process id. */
export function residentMemory(pid: number): Map<number, number> {
  const table = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'rss='], {
    encoding: 'utf8',
  });
  const processes = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const family = processes.filter(([own, parent]) => own === pid || parent === pid);
  return new Map(family.map(([own, , kibibytes]) => [own, kibibytes / 1024]));
}

/** The most that each of a leader's nodes has had resident. It needs Linux. */
export function peakResidentBytes(leader: number): number[] {
  return [...residentMemory(leader).keys()].flatMap((pid) => {
    // The leader's other children include esbuild.
    if (pid === leader || !existsSync(`/proc/${pid}`)) return [];
    if (readlinkSync(`/proc/${pid}/exe`) !== process.execPath) return [];
    const status = readFileSync(`/proc/${pid}/status`, 'utf8');
    return Number(/^VmHWM:\s*(\d+) kB/m.exec(status)?.[1]) * 1024;
  });
}
