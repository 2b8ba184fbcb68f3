import { setTimeout as sleep } from 'node:timers/promises';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { LiveFile } from '../../../shared/formats/iceberg/model.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import type { Database } from '../../catalog/open-transaction.ts';
import type { Vacuum } from '../../sql/ast-vacuum.ts';
import { isData, sumBytes } from '../../tables/live-files.ts';
import { NO_FILES } from '../../tables/table-change.ts';
import { versionNamed } from '../../tables/table-folder.ts';
import { maintainedTables } from '../access/maintained.ts';
import type { StatementContext } from '../context.ts';
import { rewriteFiles } from '../dml/rewrite-table.ts';
import { type Aims, aimsOf, chooseFiles } from './choose-files.ts';
import { expireSnapshots } from './expire.ts';
import { sweep } from './sweep.ts';

/** One transaction rewrites whole partitions until it has this much, which bounds what it sorts. */
const ROUND_BYTES = 256 << 20;
/** Before each further attempt at a table that others are changing. */
const PAUSES_MS = [20, 100, 400];

export interface VacuumContext {
  readonly database: Database;
  readonly retentionMs: number;
  readonly signal: AbortSignal;
  /** In a transaction of its own. VACUUM holds no snapshot between them. */
  run<T>(work: (context: StatementContext) => Promise<T>): Promise<T>;
}

export async function vacuum(statement: Vacuum, context: VacuumContext): Promise<void> {
  const { database, retentionMs, run } = context;
  const { tables, isWhole } = await run(async (within) => {
    const named = statement.table ? [within.findTable(statement.table)] : [];
    const isWhole = !statement.table && within.rights.isAdministrator;
    return { tables: maintainedTables(named, 'vacuum', within), isWhole };
  });
  if (tables.length === 0 && !isWhole) return;
  for (const table of tables) {
    await compact(table, statement, context);
    await rehome(table, context);
  }

  const cutoffMs = Date.now() - retentionMs;
  for (const table of tables) {
    await yielding(table, context, ({ transaction }, current) =>
      expireSnapshots(database.store, transaction, current, cutoffMs),
    );
  }
  await database.store.sweeps.take(() => sweep({ tables, isWhole, cutoffMs }, context));
}

async function compact(table: TableDefinition, statement: Vacuum, context: VacuumContext) {
  const { holds } = context.database.store;
  const done = new Set<string>();
  let aims: Aims | undefined;
  for (let hasMore = true; hasMore; ) {
    const round = await yielding(table, context, async (within, current) => {
      const { files } = await within.transaction.contents(current);
      aims ??= aimsOf(statement, files, current.sortKey);
      const due = [...chooseFiles(files, current.sortKey, aims)].filter(([key]) => !done.has(key));
      if (due.length === 0) return undefined;
      holds.refuseCompaction(current);
      const taken = firstRound(due);
      const replaced = taken.flatMap(([, partition]) => partition);
      const added = await rewriteFiles(within, current, replaced.filter(isData));
      const removed = replaced.map(({ path }) => path);
      within.transaction.change(current, { kind: 'compact', added, removed, deletedFrom: [] });
      return { keys: taken.map(([key]) => key), isLast: taken.length === due.length };
    });
    for (const key of round?.keys ?? []) done.add(key);
    hasMore = round?.isLast === false;
  }
}

/** A moved table with no file to rewrite, such as an empty one, still needs a manifest list here. */
function rehome(table: TableDefinition, context: VacuumContext): Promise<void> {
  return yielding(table, context, async ({ transaction }, current) => {
    const { metadataLocation } = await transaction.contents(current);
    if (!metadataLocation) return;
    const folder = context.database.store.folderOf(current);
    const list = (await folder.version(versionNamed(metadataLocation))).snapshot?.manifestList;
    if (!list || list === folder.metadataFile(list)) return;
    transaction.change(current, { kind: 'compact', ...NO_FILES });
  });
}

function firstRound(partitions: [string, LiveFile[]][]): [string, LiveFile[]][] {
  let bytes = 0;
  return partitions.filter(([, files]) => {
    const hasRoom = bytes < ROUND_BYTES;
    bytes += sumBytes(files);
    return hasRoom;
  });
}

/** Runs `work` on the table as it is now. If others keep winning, it is left for the next VACUUM. */
async function yielding<T>(
  { id }: TableDefinition,
  { run, signal }: VacuumContext,
  work: (context: StatementContext, table: TableDefinition) => Promise<T>,
): Promise<T | undefined> {
  for (let attempt = 0; ; attempt++) {
    try {
      return await run(async (context) => {
        const table = context.transaction.catalog.get(id);
        return table?.kind === 'table' ? work(context, table) : undefined;
      });
    } catch (error) {
      if (!(error instanceof ShoalError && error.condition === 'serializationFailure')) throw error;
    }
    if (attempt === PAUSES_MS.length) return undefined;
    await sleep(PAUSES_MS[attempt]);
    signal.throwIfAborted();
  }
}
