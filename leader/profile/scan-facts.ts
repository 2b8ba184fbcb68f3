import type { Predicate } from '../../shared/pruning/predicate.ts';
import { isNested, type SqlType } from '../../shared/types/sql-type.ts';
import type { ScanNode } from '../distribute/physical-plan.ts';
import { scannedColumn } from '../optimize/estimate/column-estimate.ts';
import { selectivity } from '../optimize/estimate/selectivity.ts';
import { columnsOf } from '../optimize/scope.ts';
import type { Expr } from '../plan/expr.ts';
import { columnsUsed } from '../plan/walk-expr.ts';
import { hasOpaquePart, toPredicate } from '../sources/to-predicate.ts';
import { isKept, keptLine, MAX_ITEMS } from './bounds.ts';
import type { JoinFilter, ScanFacts, SkippableFilter } from './document.ts';

/** `joinOf` gives the id of the join that publishes a key filter. */
export function scanFacts(
  scan: ScanNode,
  joinOf: (filter: number) => number | undefined,
): ScanFacts {
  const { source, columns, filters } = scan;
  const tests = filters.filter(({ kind }) => kind !== 'keyFilter');
  const used = columnsUsed(tests);
  const tested = columns.filter(({ id }) => used.has(id)).slice(0, MAX_ITEMS);
  return {
    source: keptLine(source.name),
    sourceRows: source.rowCount,
    meanFileBytes: source.meanFileBytes?.(),
    layout: source.layout?.(),
    from: source.from?.(),
    columnsRead: columns.length,
    columnsTotal: source.columns.length,
    filterColumns: tested.map(({ field }) => keptLine(source.columns[field].name)),
    skippable: tested
      .flatMap((column) => skippable(scan, column, tests) ?? [])
      .sort((a, b) => a.estimatedShare - b.estimatedShare),
    joinFilters: filters.flatMap((it) => joinFilter(scan, it, joinOf) ?? []).slice(0, MAX_ITEMS),
  };
}

function hasBounds(type: SqlType): boolean {
  return !isNested(type) && type.kind !== 'interval';
}

function skippable(
  scan: ScanNode,
  { id, field }: ScanNode['columns'][number],
  tests: readonly Expr[],
): SkippableFilter | undefined {
  const { name, type } = scan.source.columns[field];
  const judged = tests
    .filter((test) => columnsOf(test).includes(id))
    .map((test) => ({ test, predicate: toPredicate(test, new Map([[id, 0]])) }))
    .filter(({ predicate }) => !hasOpaquePart(predicate));
  if (judged.length === 0 || !hasBounds(type) || !isKept(name)) return undefined;
  const estimate = scannedColumn(scan, field);
  const share = selectivity(
    judged.map(({ test }) => test),
    () => estimate,
  );
  return {
    column: name,
    estimatedShare: Number(share.toPrecision(3)),
    runs: runsOf({ kind: 'and', args: judged.map(({ predicate }) => predicate) }),
    isWholeFilter: judged.length === tests.length,
  };
}

function runsOf(predicate: Predicate): number {
  if (predicate.kind === 'in') return predicate.values.length;
  if (!('args' in predicate)) return 1;
  const runs = predicate.args.map(runsOf);
  return runs.reduce((a, b) => (predicate.kind === 'or' ? a + b : Math.max(a, b)), 0);
}

function joinFilter(
  { columns, source }: ScanNode,
  filter: Expr,
  joinOf: (filter: number) => number | undefined,
): JoinFilter | undefined {
  if (filter.kind !== 'keyFilter') return undefined;
  const field = columns.find(({ id }) => id === columnsOf(filter)[0])?.field;
  if (field === undefined || !isKept(source.columns[field].name)) return undefined;
  const { name, type, statistics } = source.columns[field];
  return {
    column: name,
    join: joinOf(filter.filter),
    hasBounds: hasBounds(type),
    distinctValues: statistics.distinctCount,
  };
}
