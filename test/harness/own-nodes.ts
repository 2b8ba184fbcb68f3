import { execFileSync } from 'node:child_process';

/** The process ids of the compute nodes that a `shoal` command has started. */
export function nodesOf(parent: number): number[] {
  return execFileSync('ps', ['-A', '-ww', '-o', 'pid=,ppid=,args='], { encoding: 'utf8' })
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .filter(([, ppid, ...args]) => Number(ppid) === parent && /compute.node/.test(args.join()))
    .map(([pid]) => Number(pid));
}
