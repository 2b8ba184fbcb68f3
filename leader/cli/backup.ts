import { setTimeout as sleep } from 'node:timers/promises';
import { log } from '../../shared/log/log.ts';
import { formatByteSize } from '../../shared/memory/byte-size.ts';
import { filesOf } from '../backup/format.ts';
import { placeOf } from '../backup/place.ts';
import { type NumberedPoint, Points } from '../backup/points.ts';
import { restore } from '../backup/restore.ts';
import { takeBackup } from '../backup/take-backup.ts';
import { type Tally, tallyOf } from '../backup/transfer.ts';
import { verify } from '../backup/verify.ts';
import { counted } from './counted.ts';
import { atExit, exitOnSignals } from './exit.ts';
import { print } from './output.ts';

const CLEAR_UP_MS = 3000;

interface BackupOptions {
  readonly data: string;
  readonly to: string;
  readonly keep?: number;
}

interface RestoreOptions {
  readonly from: string;
  readonly data: string;
  readonly point?: number;
  readonly list?: boolean;
  readonly verify?: boolean;
}

/** `shoal backup`. */
export function runBackup({ data, to, keep }: BackupOptions): Promise<void> {
  return stoppable(async (signal) => {
    const [source, backup] = [placeOf('--data', data, signal), placeOf('--to', to, signal)];
    const { point, copied, reclaim } = await takeBackup(source, backup, log.warn);
    await print(`saved ${described(point)}\ncopied ${amount(copied)}\n${secretsNote(point)}`);
    if (keep === undefined) return;
    const reclaimed = await reclaim(keep);
    await print(`removed ${counted(reclaimed.points, 'older point')} and ${amount(reclaimed)}\n`);
  });
}

/** `shoal restore`. */
export function runRestore(options: RestoreOptions): Promise<void> {
  return stoppable(async (signal) => {
    const backup = placeOf('--from', options.from, signal);
    const points = new Points(backup);
    if (options.list) {
      for (const number of await points.restorable()) {
        const point = await points.read(number);
        if (point) await print(`${described(point)}\n`);
      }
    } else if (options.verify) {
      const point = await points.choose(options.point);
      await verify(backup, point);
      await print(`verified ${described(point)}\n`);
    } else {
      const target = placeOf('--data', options.data, signal);
      const { point, copied } = await restore(backup, target, options.point);
      await print(`restored ${described(point)}\ncopied ${amount(copied)}\n${secretsNote(point)}`);
    }
  });
}

/** A signal aborts the work, and the command stays a moment to remove its unfinished files. */
function stoppable(work: (signal: AbortSignal) => Promise<void>): Promise<void> {
  const stop = new AbortController();
  const working = work(stop.signal);
  exitOnSignals();
  atExit(() => {
    stop.abort();
    return Promise.race([working, sleep(CLEAR_UP_MS)]);
  });
  return working;
}

const amount = ({ files, bytes }: Tally) => `${counted(files, 'file')} (${formatByteSize(bytes)})`;

function described(point: NumberedPoint): string {
  const moment = new Date(point.takenMs).toISOString().replace('T', ' ').replace('Z', '+00');
  const tables = counted(point.tables.length, 'table');
  return `point ${point.number} of ${moment}: ${tables} in ${amount(tallyOf(filesOf(point)))}`;
}

function secretsNote({ catalog }: NumberedPoint): string {
  if (!catalog.changes.some(({ object }) => object && 'sealed' in object)) return '';
  const need = 'its stored credentials need the cluster secret, which is not in the backup';
  return `${need}: keep that apart, and give it to the restored leader as SHOAL_CLUSTER_SECRET\n`;
}
