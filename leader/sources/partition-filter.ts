import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { evaluateConstant } from '../codegen/evaluate-constant.ts';
import { isVolatile } from '../functions/properties.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type { ScanRequest } from '../plan/table-source.ts';
import { columnsUsed, someExpr, substitute } from '../plan/walk-expr.ts';
import { type Conjunction, hasOpaquePart } from './to-predicate.ts';

type Partition = ReadonlyMap<string, Datum>;

function mayBeTrue(constant: Expr): boolean {
  try {
    return evaluateConstant(constant) === 1n;
  } catch (error) {
    // Whether the query fails is for the rows that reach the filter to decide.
    if (error instanceof ShoalError) return true;
    throw error;
  }
}

/**
 * A test of a file's partition values by a filter that reads nothing else, such as
 * `month % 3 = 0`. Undefined for any other filter.
 */
export function partitionFilter(
  filter: Expr,
  columns: ScanRequest['columns'],
  isPartition: (name: string) => boolean,
): ((partition: Partition) => boolean) | undefined {
  const ids = columnsUsed([filter]);
  const used = columns.filter(({ id, name }) => ids.has(id) && isPartition(name));
  if (used.length === 0 || used.length < ids.size || isVolatile(filter)) return undefined;
  if (someExpr(filter, ({ kind }) => kind === 'keyFilter')) return undefined;

  const verdicts = new Map<string, boolean>();
  return (partition) => {
    const values = used.map(({ name }) => partition.get(name) ?? null);
    const key = JSON.stringify(values, (_, part) =>
      typeof part === 'bigint' || typeof part === 'number' ? `${part}` : part,
    );
    let verdict = verdicts.get(key);
    if (verdict === undefined) {
      const literals = new Map(used.map(({ id, type }, at) => [id, literal(values[at], type)]));
      verdict = mayBeTrue(substitute(filter, literals));
      verdicts.set(key, verdict);
    }
    return verdict;
  };
}

/** Judges a file by the filters that its zones cannot, where those read only its partition. */
export function partitionTest(
  { columns, filters }: ScanRequest,
  { args }: Conjunction,
  isPartition: (name: string) => boolean,
): (partition: Partition) => boolean {
  const tests = filters
    .filter((_, index) => hasOpaquePart(args[index]))
    .flatMap((filter) => partitionFilter(filter, columns, isPartition) ?? []);
  return (partition) => tests.every((test) => test(partition));
}
