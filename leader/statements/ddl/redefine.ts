import { isInteger, sameType } from '../../../shared/types/sql-type.ts';
import type { ColumnDefinition, TableDefinition } from '../../catalog/objects.ts';
import { distKeyOf } from '../../catalog/stored-columns.ts';
import type { StatementContext } from '../context.ts';
import { rewriteTable } from '../dml/rewrite-table.ts';

/** Gives a table a new definition, and new files if the old ones do not satisfy it. */
export async function redefine(
  context: StatementContext,
  from: TableDefinition,
  to: TableDefinition,
): Promise<void> {
  const { transaction } = context;
  if (!filesSatisfy(from, to) && (await transaction.contents(from)).files.length > 0) {
    await rewriteTable(context, from, to);
  }
  transaction.put(to);
}

function filesSatisfy(from: TableDefinition, to: TableDefinition): boolean {
  const indexed = new Set(indexedColumns(from));
  const old = new Map(from.columns.map((column) => [column.id, column]));
  return (
    distKeyOf(from) === distKeyOf(to) &&
    to.sortKey.every((field, at) => from.sortKey[at] === field) &&
    indexedColumns(to).every((each) => indexed.has(each)) &&
    to.columns.every((column) => valuesSatisfy(old.get(column.id), column))
  );
}

function indexedColumns({ indexes }: TableDefinition): string[] {
  return indexes.flatMap(({ kind, columns }) => columns.map((field) => `${kind} ${field}`));
}

/** A column that files lack reads as NULL. */
function valuesSatisfy(from: ColumnDefinition | undefined, to: ColumnDefinition): boolean {
  if (!from) return !to.required && to.default === undefined && !to.identity;
  if (to.required && !from.required) return false;
  if (to.padded && !from.padded) return false;
  if ((to.length ?? Infinity) < (from.length ?? Infinity)) return false;
  return isPromotion(from, to);
}

/** The widenings that Iceberg's readers make as they read. */
function isPromotion({ type: from }: ColumnDefinition, { type: to }: ColumnDefinition): boolean {
  if (from.kind === 'decimal' && to.kind === 'decimal') return from.scale === to.scale;
  if (from.kind === 'real') return to.kind === 'real' || to.kind === 'double';
  return sameType(from, to) || (isInteger(from) && isInteger(to));
}
