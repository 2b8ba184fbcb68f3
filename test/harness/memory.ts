import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { nodesOf } from './own-nodes.ts';

/** The resident memory of a process and of each of its children, in MiB, by process id. */
export function residentMemory(pid: number): Map<number, number> {
  const table = execFileSync('ps', ['-A', '-o', 'pid=', '-o', 'ppid=', '-o', 'rss='], {
    encoding: 'utf8',
  });
  const processes = table.split('\n').map((line) => line.trim().split(/\s+/).map(Number));
  const family = processes.filter(([own, parent]) => own === pid || parent === pid);
  return new Map(family.map(([own, , kibibytes]) => [own, kibibytes / 1024]));
}

/** The most that a process has had resident. It needs Linux. */
export function peakBytesOf(pid: number): number {
  const status = readFileSync(`/proc/${pid}/status`, 'utf8');
  return Number(/^VmHWM:\s*(\d+) kB/m.exec(status)?.[1]) * 1024;
}

/** That of each of a leader's nodes. */
export function peakResidentBytes(leader: number): number[] {
  return nodesOf(leader).map(peakBytesOf);
}
