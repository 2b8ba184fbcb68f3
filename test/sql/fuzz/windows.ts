import { randomAggregate } from './aggregates.ts';
import { orderBy, selection } from './clauses.ts';
import { Expressions } from './expressions.ts';
import type { Random } from './random.ts';
import type { Relation } from './tables.ts';
import { domainOf, EXACT_NUMBERS, type Term, type Type } from './values.ts';

/** Aggregates that collect their frames take time and room by the square of the rows. */
const MAX_COLLECTED_ROWS = 300;

/** A SELECT with windows or DISTINCT ON, over the rows of a query. */
export function windowed(random: Random, query: Relation, wanted?: readonly Type[]): Relation {
  const columns = query.columns.map((column) => ({ ...column, sql: `v.${column.sql}` }));
  // Among distinct rows, an order on all columns leaves no ties.
  const isDistinct = random.chance(0.6);
  const rows = isDistinct ? `SELECT DISTINCT * FROM (${query.sql}) AS d` : query.sql;
  const from = { ...query, columns, sql: ` FROM (${rows}) AS v` };
  const windows = new Windows(random, from, isDistinct);
  const input = new Expressions(random, columns);
  if (random.chance(0.1)) {
    const [key, ...others] = random.shuffled(columns);
    const items = wanted?.map((type) => input.of(type, 1)) ?? columns;
    const order = ` ORDER BY ${[key, ...others].map(({ sql }) => sql)}`;
    const first = selection(`SELECT DISTINCT ON (${key.sql})`, items, from);
    return { ...first, sql: `SELECT * FROM (${first.sql}${order}) AS o` };
  }
  const types =
    wanted ?? random.several(1, 3, () => (random.chance(0.4) ? 'bigint' : input.someType()));
  const calls = types.map((type) => windows.call(type));
  const qualify = random.chance(0.25) ? ` QUALIFY ${windows.predicate()}` : '';
  return selection('SELECT', wanted ? calls : [...columns, ...calls], {
    ...from,
    sql: from.sql + qualify,
  });
}

class Windows {
  private readonly input: Expressions;
  private partition: string | undefined;

  constructor(
    private readonly random: Random,
    private readonly from: Relation,
    private readonly canOrderFully: boolean,
  ) {
    this.input = new Expressions(random, from.columns);
  }

  predicate(): string {
    const { random } = this;
    if (random.chance(0.4))
      return `${new Expressions(random, [this.call('bigint')]).predicate(0)} OR ${this.rank()} = 2`;
    return `${this.rank()} ${random.pick(['= 1', '<= 1', '<= 3', '< 3', '> 1'])}`;
  }

  call(type: Type): Term {
    const { random, input, canOrderFully } = this;
    const { rows } = this.from;
    const value = () => input.of(type, 1);
    const nulls = () => (random.chance(0.3) ? ' IGNORE NULLS' : '');
    const aggregate = () => {
      const [window, frame] = this.framed();
      const collects = rows <= MAX_COLLECTED_ROWS;
      const distinct = frame === '' || frame.includes('UNBOUNDED PRECEDING');
      return randomAggregate(random, input, rows, type, {
        over: ` OVER (${window}${frame})`,
        collects,
        distinct,
      });
    };
    return random.oneOf<Term>([
      aggregate,
      aggregate,
      () => type === 'bigint' && { sql: this.rank(), type, max: rows },
      () => {
        const name = random.pick(['percent_rank', 'cume_dist']);
        return (
          type === 'double' && { sql: `${name}() OVER (${this.ordered(false)})`, type, max: 1 }
        );
      },
      () => {
        if (!canOrderFully) return false;
        const [a, b] = [value(), value()];
        const args = [a.sql, random.pick([0, 1, 1, 2, 7]), b.sql].slice(0, random.between(1, 3));
        const call = `${random.pick(['lag', 'lead'])}(${args.join(', ')}${args[1] === 0 ? '' : nulls()})`;
        return { sql: `${call} OVER (${this.ordered(true)})`, type, max: Math.max(a.max, b.max) };
      },
      () => {
        if (!canOrderFully) return false;
        const a = value();
        const name = random.pick(['first_value', 'last_value', 'nth_value']);
        const place = name === 'nth_value' ? `, ${random.between(1, 4)}` : '';
        const over = this.ordered(true) + this.frame(random.pick(['ROWS', 'GROUPS']));
        return { ...a, sql: `${name}(${a.sql}${place}${nulls()}) OVER (${over})` };
      },
    ]);
  }

  private rank(): string {
    const { random } = this;
    const fully = this.canOrderFully && random.chance(0.7);
    const names = fully
      ? ['row_number()', 'row_number()', `ntile(${random.pick([1, 3, 50])})`]
      : ['rank()', 'dense_rank()'];
    return `${random.pick(names)} OVER (${this.ordered(fully)})`;
  }

  /** Often the same as the last, so that windows share their sorts. */
  private partitioned(): string {
    const { random, input } = this;
    if (this.partition === undefined || random.chance(0.4)) {
      const keys = random.several(
        0,
        2,
        () => input.of(input.someType(), random.pick([0, 0, 1])).sql,
      );
      this.partition = keys.length > 0 ? `PARTITION BY ${keys.join(', ')}` : '';
    }
    return this.partition;
  }

  private ordered(fully: boolean): string {
    const { random, from } = this;
    const keys = fully
      ? from.columns
      : random.shuffled(from.columns).slice(0, random.between(1, 2));
    return this.partitioned() + orderBy(random, keys);
  }

  private framed(): [window: string, frame: string] {
    const { random } = this;
    return random.oneOf<[string, string]>([
      () => [this.partitioned(), ''],
      () => [this.ordered(false), ''],
      () => [this.ordered(false), this.frame('GROUPS')],
      () => this.canOrderFully && [this.ordered(true), this.frame('ROWS')],
      () => {
        const key = random.pick(this.from.columns);
        const isMoment = key.type === 'date' || key.type === 'timestamp';
        const fits =
          (isMoment || EXACT_NUMBERS.includes(key.type)) &&
          key.max + 500 < domainOf(key.type).limit;
        const frame = this.frame('RANGE', (n) => (isMoment ? `INTERVAL '${3 * n} days'` : `${n}`));
        return fits && [this.partitioned() + orderBy(random, [key]), frame];
      },
    ]);
  }

  private frame(unit: string, distance: (n: number) => string = String): string {
    const { random } = this;
    const offset = () => distance(random.pick([0, 1, 1, 2, 5, 100]));
    const edges = [
      () => 'UNBOUNDED PRECEDING',
      () => `${offset()} PRECEDING`,
      () => 'CURRENT ROW',
      () => `${offset()} FOLLOWING`,
      () => 'UNBOUNDED FOLLOWING',
    ];
    const start = random.between(0, 3);
    return ` ${unit} BETWEEN ${edges[start]()} AND ${edges[random.between(Math.max(start, 1), 4)]()}`;
  }
}
