import { randomAggregate } from './aggregates.ts';
import { orderBy, selection } from './clauses.ts';
import { Expressions, type Subqueries } from './expressions.ts';
import type { Random } from './random.ts';
import { type Context, Sources } from './sources.ts';
import type { Relation } from './tables.ts';
import { EXACT_NUMBERS, type Term, TYPES, type Type } from './values.ts';
import { windowed } from './windows.ts';

/** No query pairs more rows than this, even if every join condition holds. */
const MAX_ROWS = 60_000;

/** Most queries are short: they run faster, and their faults are easier to read. */
const MAX_LENGTHS = [...Array(24).fill(500), ...Array(12).fill(900), 1800, 1800, 1800, 6000];

const SET_OPERATORS = [
  'UNION ALL',
  'UNION ALL',
  'UNION',
  'INTERSECT',
  'INTERSECT ALL',
  'EXCEPT',
  'EXCEPT ALL',
];
const LIKELY_RESULTS: readonly Type[] = ['bigint', 'bigint', 'bigint', 'huge', 'money', ...TYPES];

/** A query with one right answer, but for the order of ties and what a final LIMIT keeps of one. */
export function randomQuery(random: Random, tables: readonly Relation[]): string {
  const maxLength = random.pick(MAX_LENGTHS);
  for (;;) {
    const sql = new Queries(random, [...tables]).statement();
    if (sql.length <= maxLength) return sql;
  }
}

class Queries {
  private readonly sources: Sources;

  constructor(
    private readonly random: Random,
    private readonly tables: Relation[],
  ) {
    this.sources = new Sources(random, tables, (context) => this.subquery(context));
  }

  statement(): string {
    const { random } = this;
    const context = { depth: random.between(0, 2), maxRows: MAX_ROWS, outer: [] };
    const cte = random.chance(0.15) ? this.cte() : '';
    const { sql, columns } = random.chance(0.05) ? this.averages(context) : this.query(context);
    // An average may differ in its last bits, so it is never a key.
    const keys = columns.filter(() => random.chance(0.6));
    const order = keys.length > 0 && random.chance(0.5) ? orderBy(this.random, keys) : '';
    return `${cte}${sql}${order}${random.chance(order ? 0.5 : 0.05) ? this.limit() : ''}`;
  }

  private cte(): string {
    const recurs = this.random.chance(0.3);
    const body = recurs ? this.recursion() : this.subquery({ depth: 0, maxRows: 300, outer: [] });
    // Listed several times, so that it is often read twice.
    this.tables.push(...Array(5).fill({ ...body, sql: 'w' }));
    return `WITH ${recurs ? 'RECURSIVE ' : ''}w AS ${body.sql}\n`;
  }

  /** Two more rounds, each of which may join the last to a small table. */
  private recursion(): Relation {
    const { random } = this;
    const anchor = this.subquery({ depth: 0, maxRows: 20, outer: [] });
    const last = anchor.columns.map((column) => ({
      ...column,
      sql: `w.${column.sql}`,
      max: Infinity,
    }));
    const table = random.pick(this.tables.filter(({ rows }) => rows <= 20));
    const joined = table.columns.map((column) => ({ ...column, sql: `j.${column.sql}` }));
    const join = random.pick(['', 'JOIN', 'JOIN', 'LEFT JOIN']);
    const input = new Expressions(random, join ? [...last, ...joined] : last);
    const items = last.map(({ type }) => input.of(type, 0));
    const depth = `c${items.length}`;
    const from = join ? `w ${join} ${table.sql} AS j ON ${this.sources.link(last, joined)}` : 'w';
    const step = `SELECT ${items.map(({ sql }) => sql)}, w.${depth} + 1 FROM ${from} WHERE w.${depth} < 2`;
    const union = random.pick(['UNION', 'UNION ALL']);
    return {
      sql: `(SELECT *, 0 AS ${depth} FROM ${anchor.sql} AS a\n${union} ${step})`,
      columns: [
        ...anchor.columns.map((column) => ({ ...column, max: Infinity })),
        { sql: depth, type: 'integer', max: 2 },
      ],
      rows: 3 * anchor.rows * (join ? (table.rows + 1) ** 2 : 1),
    };
  }

  private query(context: Context, wanted?: readonly Type[]): Relation {
    const first = this.select(context, wanted);
    if (!this.random.chance(0.12)) return first;
    const types = first.columns.map(({ type }) => type);
    const second = this.query({ ...context, depth: context.depth - 1 }, types);
    // An arm that is much like the first gives INTERSECT and EXCEPT rows to match.
    const predicate = () => new Expressions(this.random, first.columns).predicate(0);
    const alike =
      this.random.chance(0.4) && `SELECT * FROM (${first.sql}) AS a WHERE ${predicate()}`;
    return {
      sql: `${first.sql}\n${this.random.pick(SET_OPERATORS)} (${alike || second.sql})`,
      rows: first.rows + (alike ? first : second).rows,
      columns: first.columns.map((column, i) => ({
        ...column,
        max: Math.max(column.max, second.columns[i].max),
      })),
    };
  }

  /** Its LIMIT follows an order on all columns, so that the rows it keeps are certain. */
  private subquery(context: Context, wanted?: readonly Type[]): Relation {
    const query = this.query(context, wanted);
    const tail = this.random.chance(0.15) ? orderBy(this.random, query.columns) + this.limit() : '';
    return { ...query, sql: `(${query.sql}${tail})` };
  }

  private select(context: Context, wanted?: readonly Type[]): Relation {
    const { random } = this;
    if (random.chance(0.17)) return windowed(random, this.query(context), wanted);
    const from = this.fromWhere(context);
    if (random.chance(0.35)) return this.grouped(from, wanted);
    const input = this.scope(from, context);
    const types = wanted ?? random.several(1, 5, () => input.someType());
    const items = types.map((type) => input.of(type, random.between(0, 3)));
    return selection(random.chance(0.15) ? 'SELECT DISTINCT' : 'SELECT', items, from);
  }

  private grouped(from: Relation, wanted?: readonly Type[]): Relation {
    const { random } = this;
    const input = new Expressions(random, from.columns);
    const aggregate = (type: Type) => randomAggregate(random, input, from.rows, type);
    const arePlain = random.chance(0.7);
    const keys = random.several(0, 3, () =>
      arePlain ? random.pick(from.columns) : input.of(input.someType(), 1),
    );
    const calls =
      wanted?.map(aggregate) ?? random.several(1, 3, () => aggregate(random.pick(LIKELY_RESULTS)));
    const groups = new Expressions(random, [...keys, ...calls]);
    const having = random.chance(0.2) ? ` HAVING ${groups.predicate(0)}` : '';
    const byAll = arePlain && !wanted && !having && random.chance(0.3);
    const bySets = arePlain && !byAll && keys.length > 0 && random.chance(0.25);
    const names = keys.map(({ sql }) => sql);
    const list = byAll ? 'ALL' : bySets ? this.groupingSets(names) : names.join(', ');
    if (bySets && !wanted)
      calls.push({
        sql: `CAST(grouping(${[...new Set(names)]}) AS BIGINT)`,
        type: 'bigint',
        max: 7,
      });
    const sql = `${from.sql}${list && ` GROUP BY ${list}`}${having}`;
    const derived =
      wanted || byAll ? [] : random.several(0, 1, () => groups.of(groups.someType(), 1));
    const items = wanted ? calls : [...keys, ...calls, ...derived];
    return selection('SELECT', items, {
      ...from,
      sql,
      rows: bySets ? 8 * (from.rows + 1) : from.rows,
    });
  }

  private groupingSets(keys: readonly string[]): string {
    const { random } = this;
    const [first, ...rest] = new Set(keys);
    const all = [first, ...rest];
    const some = () => `(${all.filter(() => random.chance(0.5))})`;
    return random.oneOf([
      () => `ROLLUP (${all})`,
      () => `CUBE (${all})`,
      () => rest.length > 0 && `${first}, ROLLUP (${rest})`,
      () => `GROUPING SETS ((${all}), ${random.several(1, 3, some)})`,
    ]);
  }

  /** Averages and decimal quotients, which only the outermost SELECT may hold. */
  private averages(context: Context): Relation {
    const from = this.fromWhere(context);
    const input = new Expressions(this.random, from.columns);
    const key = this.random.pick(from.columns);
    const number = input.of(this.random.pick(EXACT_NUMBERS), 1).sql;
    const quotient = `max(${input.of('money', 1).sql}) / 7`;
    const list = `${key.sql} AS c0, avg(abs(${number} / 2)) AS c1, ${quotient} AS c2`;
    const columns = [{ ...key, sql: 'c0' }];
    return { sql: `SELECT ${list}${from.sql} GROUP BY 1`, columns, rows: from.rows };
  }

  private fromWhere(context: Context): Relation {
    const { random } = this;
    const from = this.sources.from(context);
    const input = this.scope(from, context);
    // Half are alternatives, or too many results would be empty.
    const filter = () => `(${random.several(1, 2, () => input.predicate(1)).join(' OR ')})`;
    const conjuncts = random.several(0, 1, filter);
    if (context.outer.length > 0 && random.chance(0.85)) {
      conjuncts.push(this.sources.link(from.columns, context.outer));
    }
    const where = conjuncts.length > 0 ? ` WHERE ${conjuncts.join(' AND ')}` : '';
    return { ...from, sql: ` FROM ${from.sql}${where}` };
  }

  /** Expressions on the rows of `from`, with subqueries if there is depth left. */
  private scope(from: Relation, { depth, maxRows, outer }: Context): Expressions {
    const { random } = this;
    const columns = random.chance(0.3) ? [...from.columns, ...outer] : from.columns;
    if (depth <= 0) return new Expressions(random, columns);
    const inner = (): Context => ({
      depth: depth - 1,
      maxRows: maxRows / (from.rows + 1),
      outer: random.chance(0.7) ? [...from.columns, ...outer] : [],
    });
    const subqueries: Subqueries = {
      scalar: (type) => this.scalar(inner(), type),
      predicate: () => this.quantified(inner(), new Expressions(random, columns)),
    };
    return new Expressions(random, columns, subqueries);
  }

  private scalar(context: Context, type: Type): Term {
    if (this.random.chance(0.3)) {
      const { sql, columns } = this.query(context, [type]);
      return { ...columns[0], sql: `(${sql}${orderBy(this.random, columns)} LIMIT 1)` };
    }
    const from = this.fromWhere(context);
    const input = new Expressions(this.random, from.columns);
    const call = randomAggregate(this.random, input, from.rows, type);
    return { ...call, sql: `(SELECT ${call.sql}${from.sql})` };
  }

  private quantified(context: Context, input: Expressions): string {
    const { random } = this;
    const type = input.someType();
    const { sql } = this.subquery(context, [type]);
    if (random.chance(0.4)) return `${random.pick(['EXISTS', 'NOT EXISTS'])} ${sql}`;
    const operator = random.pick(['IN', 'IN', 'NOT IN', 'NOT IN', '< ANY', '>= ALL']);
    return `${input.of(type, 0).sql} ${operator} ${sql}`;
  }

  private limit(): string {
    const offset = this.random.chance(0.3) ? ` OFFSET ${this.random.pick([1, 1, 2, 5, 50])}` : '';
    return ` LIMIT ${this.random.pick([0, 1, 1, 2, 3, 3, 5, 7, 10, 20, 100, 3000])}${offset}`;
  }
}
