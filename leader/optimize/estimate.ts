import { defined } from '../../shared/errors/assert.ts';
import type { Column, ColumnId, Expr } from '../plan/expr.ts';
import type { Arm, Filter, Join, Plan, Recursive, Window } from '../plan/plan.ts';
import { inputsOf, outputOf } from '../plan/walk-plan.ts';
import { opposite, partnersOf } from './equalities.ts';
import {
  type ColumnEstimate,
  type ColumnLookup,
  estimateExpr,
  scannedColumn,
  thinned,
  unknownColumn,
} from './estimate/column-estimate.ts';
import {
  estimateKey,
  type JoinEstimate,
  joinRows,
  padded,
  tableRows,
} from './estimate/join-rows.ts';
import { selectivity } from './estimate/selectivity.ts';
import { ROLES } from './join-kinds.ts';
import { columnsOf, outputIds, readsOnly } from './scope.ts';

/** Nobody groups by a column whose values do not repeat. */
const ROWS_PER_UNCOUNTED_GROUP = 4;
/** Statistics say nothing of how long lists are, or of how deep a recursion goes. */
const ELEMENTS_PER_LIST = 4;
const ROUNDS_PER_RECURSION = 10;

/** A window's Top-N has already dropped the rows that the tests of its results would. */
function openTests({ input, conjuncts }: Filter): readonly Expr[] {
  if (input.kind !== 'window' || input.top === undefined) return conjuncts;
  return conjuncts.filter((it) => readsOnly(it, outputIds(input.input)));
}

/** What stands behind a `shared` leaf whose rows a running query has already saved. */
export interface SavedEstimate {
  readonly rows: number;
  readonly column: ColumnLookup;
  /** Whether a join can take the rows as they were saved, provided that nothing filters them. */
  readonly isReusable: boolean;
}

/** Estimates for the nodes of one plan, from its sources' statistics. No result depends on them. */
export class Estimator {
  private readonly definitions = new Map<number, Plan>();
  private readonly recursions = new Map<number, Recursive>();
  private readonly rowCounts = new Map<Plan, number>();
  private readonly columns = new Map<Plan, Map<ColumnId, ColumnEstimate>>();

  constructor(
    root: Plan,
    readonly saved: ReadonlyMap<number, SavedEstimate> = new Map(),
  ) {
    this.findDefinitions(root);
  }

  /** At least 1. */
  rows(plan: Plan): number {
    let rows = this.rowCounts.get(plan);
    if (rows === undefined) {
      rows = Math.min(Math.max(1, this.estimateRows(plan)), Number.MAX_SAFE_INTEGER);
      this.rowCounts.set(plan, rows);
    }
    return rows;
  }

  rowBytes(plan: Plan): number {
    return outputOf(plan).reduce((bytes, { id }) => bytes + this.column(plan, id).bytes, 0);
  }

  /** Of one of the columns that `plan` outputs. */
  column(plan: Plan, id: ColumnId): ColumnEstimate {
    const known = this.columns.get(plan) ?? new Map<ColumnId, ColumnEstimate>();
    let column = known.get(id);
    if (!column) {
      column = this.estimateColumn(plan, id);
      this.columns.set(plan, known.set(id, column));
    }
    return column;
  }

  lookupIn(plan: Plan): ColumnLookup {
    return (id) => this.column(plan, id);
  }

  /** For the columns of both sides, as they enter the join. */
  lookupInSides({ left, right }: Join): ColumnLookup {
    return (id) => this.column(outputIds(right).has(id) ? right : left, id);
  }

  join(plan: Join): JoinEstimate {
    const lookup = this.lookupInSides(plan);
    return {
      type: plan.type,
      rows: { left: this.rows(plan.left), right: this.rows(plan.right) },
      keys: plan.keys.map((key) => estimateKey(key, lookup)),
      selectivity: selectivity(plan.conditions, lookup),
    };
  }

  private findDefinitions(plan: Plan): void {
    if (plan.kind === 'share') this.definitions.set(plan.id, plan.definition);
    if (plan.kind === 'recursive') this.recursions.set(plan.id, plan);
    for (const input of inputsOf(plan)) this.findDefinitions(input);
  }

  definition(id: number): Plan {
    return defined(this.definitions.get(id), `share ${id}`);
  }

  private anchor(id: number): Arm {
    return defined(this.recursions.get(id), `recursion ${id}`).anchor;
  }

  private estimateRows(plan: Plan): number {
    switch (plan.kind) {
      case 'scan':
        return plan.source.rowCount;
      case 'values':
        return plan.rows.length;
      case 'filter':
        return this.rows(plan.input) * selectivity(openTests(plan), this.lookupIn(plan.input));
      case 'project':
        return this.rows(plan.input);
      case 'join':
        return joinRows(this.join(plan));
      case 'aggregate':
        return this.groups(
          plan.input,
          plan.keys.map(({ expr }) => estimateExpr(expr, this.lookupIn(plan.input))),
        );
      case 'sort':
        return Math.min(this.rows(plan.input), plan.top ?? Infinity);
      case 'limit':
        return Math.min(this.rows(plan.input) - plan.offset, plan.limit ?? Infinity);
      case 'window':
        return this.windowRows(plan);
      case 'unnest':
        return this.rows(plan.input) * ELEMENTS_PER_LIST;
      case 'recursive':
        return this.rows(plan.anchor.plan) + this.rows(plan.step.plan) * ROUNDS_PER_RECURSION;
      case 'lastRows':
        return this.rows(this.anchor(plan.id).plan);
      case 'union':
        return plan.inputs.reduce((rows, arm) => rows + this.rows(arm.plan), 0);
      case 'share':
        return this.rows(plan.body);
      case 'shared':
        return this.saved.get(plan.id)?.rows ?? this.rows(this.definition(plan.id));
    }
  }

  private windowRows({ input, partitionBy, top }: Window): number {
    if (top === undefined) return this.rows(input);
    const partitions = this.groups(input, partitionBy.map(this.lookupIn(input)));
    return Math.min(this.rows(input), partitions * top);
  }

  /** The keys from one table have no more combinations than it has rows. */
  private groups(input: Plan, keys: readonly ColumnEstimate[]): number {
    const byTable = new Map<object, number>();
    for (const key of keys) {
      const values = Math.max(1, key.distinct / (key.counted ? 1 : ROWS_PER_UNCOUNTED_GROUP));
      const table = key.scan ?? key;
      byTable.set(table, Math.min((byTable.get(table) ?? 1) * values, tableRows(key)));
    }
    const combinations = [...byTable.values()].reduce((a, b) => a * b, 1);
    return Math.min(this.rows(input), combinations);
  }

  private estimateColumn(plan: Plan, id: ColumnId): ColumnEstimate {
    const find = <C extends Column>(columns: readonly C[]) =>
      defined(
        columns.find((column) => column.id === id),
        `column ${id}`,
      );
    switch (plan.kind) {
      case 'scan':
        return scannedColumn(plan, find(plan.columns).field);
      case 'values':
        return { ...unknownColumn(find(plan.columns).type, plan.rows.length), counted: true };
      case 'filter':
        return this.filteredColumn(plan, id);
      case 'project':
      case 'aggregate': {
        const items = plan.kind === 'project' ? plan.items : plan.keys;
        const item = items.find(({ column }) => column.id === id);
        if (!item) return unknownColumn(find(outputOf(plan)).type, this.rows(plan));
        const column = estimateExpr(item.expr, this.lookupIn(plan.input));
        const groupedRows =
          column.groupedRows + (plan.kind === 'project' ? 0 : this.rows(plan.input));
        // A common value makes one group, as a rare one does.
        const commonValues = plan.kind === 'project' ? column.commonValues : undefined;
        const distinct = Math.min(column.distinct, this.rows(plan));
        return { ...column, distinct, groupedRows, commonValues };
      }
      case 'join':
        return this.joinedColumn(plan, id);
      case 'sort':
      case 'limit':
        return thinned(this.column(plan.input, id), this.rows(plan.input), this.rows(plan));
      case 'window':
      case 'unnest':
        return outputIds(plan.input).has(id)
          ? thinned(this.column(plan.input, id), this.rows(plan.input), this.rows(plan))
          : unknownColumn(find(outputOf(plan)).type, this.rows(plan));
      case 'recursive':
      case 'lastRows':
        return unknownColumn(find(plan.columns).type, this.rows(plan));
      case 'union':
        return this.unitedColumn(plan.inputs, plan.columns.indexOf(find(plan.columns)));
      case 'share':
        return this.column(plan.body, id);
      case 'shared': {
        const lookup = this.saved.get(plan.id)?.column ?? this.lookupIn(this.definition(plan.id));
        return { ...lookup(find(plan.columns).from), groupedRows: 0 };
      }
    }
  }

  /** Tests of the column itself remove values; the others only remove rows. */
  private filteredColumn(plan: Filter, id: ColumnId): ColumnEstimate {
    const column = this.column(plan.input, id);
    const own = plan.conjuncts.filter(
      (it) => columnsOf(it).length === 1 && columnsOf(it)[0] === id,
    );
    const kept = selectivity(own, () => column);
    const [distinct, domain] = [column.distinct, column.domain].map((n) => Math.max(1, n * kept));
    const commonValues = kept < 1 ? undefined : column.commonValues;
    return thinned(
      { ...column, distinct, domain, commonValues },
      this.rows(plan.input) * kept,
      this.rows(plan),
    );
  }

  private joinedColumn(plan: Join, id: ColumnId): ColumnEstimate {
    if (plan.mark?.id === id) return unknownColumn(plan.mark.type, this.rows(plan));
    const side = outputIds(plan.right).has(id) ? 'right' : 'left';
    const read = thinned(this.column(plan[side], id), this.rows(plan[side]), this.rows(plan));
    const column = ROLES[plan.type][side].intact ? read : padded(read);
    if (!ROLES[plan.type][side].needsMatch) return column;
    const partners = partnersOf(plan, side, id).map((it) => this.column(plan[opposite(side)], it));
    return { ...column, distinct: Math.min(column.distinct, ...partners.map((it) => it.distinct)) };
  }

  /** The inputs are taken to hold the same values, as the parts of one table do. */
  private unitedColumn(inputs: readonly Arm[], place: number): ColumnEstimate {
    return inputs
      .map((arm) => this.column(arm.plan, arm.columns[place]))
      .reduce((a, b) => (b.domain > a.domain ? b : a));
  }
}
