import { defined } from '../../shared/errors/assert.ts';
import { typeName } from '../../shared/types/sql-type.ts';
import { isVolatile } from '../functions/properties.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import { exprKey } from '../plan/expr-key.ts';
import type { Aggregate, AggregateCall, Join, Plan, Projection } from '../plan/plan.ts';
import { mapOperands } from '../plan/walk-expr.ts';
import { exprsOf, inputsOf, outputOf } from '../plan/walk-plan.ts';
import { memoised } from './scope.ts';

/** What a plan computes, without regard to the ids of its columns. */
export interface Fingerprint {
  /** Equal only for plans with the same rows and the same set of `columns`. */
  readonly rows: number;
  /** Among such plans, equal only for columns with the same values. */
  readonly columns: ReadonlyMap<ColumnId, number>;
  /** The key filters that it tests and a join above it publishes. `rows` disregards all key filters. */
  readonly openFilters: readonly number[];
}

type Columns = Fingerprint['columns'];
type Named = readonly [ColumnId, string];

/** Fingerprints can be compared if they come from the same one of these. */
export class Fingerprints {
  private readonly numbers = new Map<unknown, number>();

  /** Null if the plan is volatile, or has a step that is not compared. */
  readonly of = memoised((plan: Plan): Fingerprint | null => {
    const inputs = inputsOf(plan).map((input) => this.of(input));
    if (!inputs.every((input) => input !== null) || exprsOf(plan).some(isVolatile)) return null;
    const [input, right] = inputs;
    switch (plan.kind) {
      case 'scan': {
        const columns = plan.columns.map(({ id, field }): Named => [id, `${field}`]);
        return this.make(`scan ${this.number(plan.source)}`, columns, []);
      }
      case 'filter': {
        const tests = plan.conjuncts.filter(({ kind }) => kind !== 'keyFilter');
        const filters = plan.conjuncts.flatMap((it) => (it.kind === 'keyFilter' ? it.filter : []));
        const keys = tests.map((test) => keyOf(test, input.columns));
        const rows = this.number(`filter ${input.rows} ${keys}`);
        return { rows, columns: input.columns, openFilters: [...input.openFilters, ...filters] };
      }
      case 'project':
        return this.make(`project ${input.rows}`, namesOf(plan.items, input), input.openFilters);
      case 'aggregate': {
        const calls = plan.calls.map((it): Named => [it.column.id, callKey(it, input.columns)]);
        const columns = [...namesOf(plan.keys, input), ...calls];
        return this.make(groupingKey(plan, input), columns, input.openFilters);
      }
      case 'join':
        return this.ofJoin(plan, input, right);
      default:
        return null;
    }
  });

  private ofJoin(join: Join, left: Fingerprint, right: Fingerprint): Fingerprint {
    const names = new Map<ColumnId, string>();
    for (const [side, { columns }] of [left, right].entries()) {
      for (const [id, column] of columns) names.set(id, `${side} ${column}`);
    }
    const both = new Map([...names].map(([id, name]) => [id, this.number(name)]));
    const tests = exprsOf(join).map((expr) => keyOf(expr, both));
    const nulls = join.keys.map(({ nullsMatch }) => nullsMatch);
    const isOpen = (filter: number) => !join.keys.some((key) => key.filter === filter);
    return this.make(
      `${join.type} ${left.rows} ${right.rows} ${nulls} ${tests}`,
      outputOf(join).map(({ id }) => [id, names.get(id) ?? 'mark']),
      [...left.openFilters, ...right.openFilters].filter(isOpen),
    );
  }

  private make(rows: string, named: readonly Named[], openFilters: readonly number[]): Fingerprint {
    const columns = new Map(named.map(([id, name]) => [id, this.number(name)]));
    const all = [...columns.values()].sort();
    return { rows: this.number(`${rows}: ${all}`), columns, openFilters };
  }

  private number(thing: unknown): number {
    const number = this.numbers.get(thing) ?? this.numbers.size;
    this.numbers.set(thing, number);
    return number;
  }
}

/** Equal only for aggregations with the same groups of the same rows, whatever their calls. */
export function groupingKey({ keys }: Aggregate, input: Fingerprint): string {
  const names = namesOf(keys, input).map(([, name]) => name);
  return `aggregate ${input.rows} ${names.sort()}`;
}

function namesOf(items: readonly Projection[], { columns }: Fingerprint): Named[] {
  return items.map(({ column, expr }) => [
    column.id,
    `${typeName(column.type)} ${keyOf(expr, columns)}`,
  ]);
}

function callKey(call: AggregateCall, columns: Columns): string {
  const { column, name, args, distinct, filter } = call;
  const operands = args.map((arg) => keyOf(arg, columns));
  const test = filter ? keyOf(filter, columns) : '';
  return `${typeName(column.type)} call ${name}(${distinct ? 'distinct ' : ''}${operands}) ${test}`;
}

function keyOf(expr: Expr, columns: Columns): string {
  const renumber = (part: Expr): Expr =>
    part.kind === 'column'
      ? { ...part, id: defined(columns.get(part.id), `column ${part.id}`) }
      : mapOperands(part, renumber);
  return exprKey(renumber(expr));
}
