import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { log } from '../../shared/log/log.ts';
import { Pacer, SHORT_TURN_MS } from '../../shared/runtime/pacer.ts';
import type { WritableStorage } from '../../shared/storage/writable.ts';
import { Turns } from '../catalog/turns.ts';
import type { StatementRecord } from '../workload/running.ts';
import { BatchFolder } from './batch-folder.ts';
import { ClaimedIds, countedIds, type IdSource } from './ids.ts';
import {
  fromRecord,
  type KnownStatement,
  type PackedStatement,
  pack,
  unpack,
} from './known-statement.ts';
import { DEFAULT_LIMITS, type HistoryLimits, newestWithin } from './limits.ts';
import { unlessSlow } from './unless-slow.ts';

/** Within `catalog/`, which no release lets a path grant or an export reach. */
const FOLDER = 'catalog/history';
const FLUSH_MS = 1000;
const MAX_READ_MS = 5000;

export interface HistoryOptions extends Partial<HistoryLimits> {
  /** Hears that its files cannot be written or read. */
  onFault?(message: string): void;
}

interface Stored {
  readonly folder: BatchFolder;
  readonly ids: ClaimedIds;
}

/** The statements that have lately ended. Nothing that goes wrong with its files reaches a caller. */
export class History {
  /** Ended, and not yet packed. */
  private readonly fresh: StatementRecord[] = [];
  /** This leader's own, whether or not they could be written. */
  private packed: PackedStatement[] = [];
  /** Apart, so that a store that stalls does not keep records, and their plans, in memory. */
  private readonly packing = new Turns();
  private readonly writing = new Turns();
  private timer: NodeJS.Timeout | undefined;
  private isFailing = false;

  private constructor(
    readonly ids: IdSource,
    private readonly limits: HistoryLimits,
    private readonly onFault: (message: string) => void,
    private readonly stored?: Stored,
  ) {}

  /** Without a place it is kept in memory alone. It reads no statement until one is asked for. */
  static async open(
    options: HistoryOptions = {},
    place?: { readonly root: string; readonly storage: WritableStorage },
  ): Promise<History> {
    const { statements = DEFAULT_LIMITS.statements, bytes = DEFAULT_LIMITS.bytes } = options;
    const { onFault = log.info } = options;
    const limits = { statements, bytes };
    if (!place) return new History(countedIds(), limits, onFault);
    const { root, storage } = place;
    const ids = await ClaimedIds.open(`${root}/${FOLDER}/ids`, storage);
    const folder = new BatchFolder(`${root}/${FOLDER}/statements`, storage, limits, onFault);
    return new History(ids, limits, onFault, { folder, ids });
  }

  /** This is on the statement's path, so all the work is left for later. */
  add(record: StatementRecord): void {
    if (this.fresh.push(record) > this.limits.statements) this.fresh.shift();
    this.timer ??= setTimeout(() => this.flush(), FLUSH_MS).unref();
  }

  /** Of all the warehouse's leaders, in the order that they ended. */
  async all(): Promise<KnownStatement[]> {
    const folder = this.stored?.folder;
    if (folder) {
      await unlessSlow(folder.refresh(), MAX_READ_MS).catch((error) =>
        this.onFault(`cannot read the query history: ${ShoalError.from(error).message}`),
      );
    }
    const both = [...(folder?.statements() ?? []), ...this.packed];
    const distinct = [...new Map(both.map((each) => [each.summary.id, each])).values()];
    const room = { ...this.limits, statements: this.limits.statements - this.fresh.length };
    const earlier = newestWithin(distinct.sort(byEnd), room).map(unpack);
    return [...earlier, ...this.fresh.map(fromRecord)].sort(byEnd);
  }

  /** Resolves when what has ended so far is written, or has failed to be. */
  async flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    try {
      await this.packing.take(() => this.packFresh());
      await this.writing.take(async () => {
        await this.stored?.ids.replenish();
        await this.stored?.folder.writeAdded();
      });
      this.isFailing = false;
    } catch (error) {
      const { message } = ShoalError.from(error);
      if (!this.isFailing) this.onFault(`cannot write the query history: ${message}`);
      this.isFailing = true;
    }
  }

  private async packFresh(): Promise<void> {
    const statements = [];
    const count = this.fresh.length;
    const expected = this.fresh.flatMap((record) => record.expected());
    if (expected.length > 0) await unlessSlow(Promise.all(expected), FLUSH_MS);
    const pacer = new Pacer(undefined, SHORT_TURN_MS);
    for (let left = count; left > 0; left--) {
      const record = this.fresh.shift();
      if (!record) break;
      const statement = pack(fromRecord(record));
      statements.push(statement);
      this.packed.push(statement);
      if (pacer.isOver) await pacer.next();
    }
    this.packed = newestWithin(this.packed, this.limits);
    this.stored?.folder.add(statements);
  }
}

function byEnd(a: KnownStatement | PackedStatement, b: KnownStatement | PackedStatement): number {
  return (a.summary.endMs ?? 0) - (b.summary.endMs ?? 0) || a.summary.id - b.summary.id;
}
