import { randomAggregate } from './aggregates.ts';
import { Expressions, type Subqueries } from './expressions.ts';
import type { Random } from './random.ts';
import type { Relation } from './tables.ts';
import { EXACT_NUMBERS, literal, randomValue, type Term, TYPES, type Type } from './values.ts';

/** No query pairs more rows than this, even if every join condition holds. */
const MAX_ROWS = 150_000;

const JOINS = ['JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN', 'CROSS JOIN'];
const DIRECTIONS = ['', '', ' DESC', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST'];
const LIKELY_RESULTS: readonly Type[] = ['bigint', 'bigint', 'bigint', 'huge', 'money', ...TYPES];
const LIKELY_KEYS: readonly Type[] = ['integer', 'integer', 'bigint', 'varchar', ...TYPES];

interface Context {
  /** How many more levels of subquery may follow. */
  readonly depth: number;
  readonly maxRows: number;
  /** The columns of the enclosing queries. */
  readonly outer: readonly Term[];
}

/** A query with one right answer, but for the order of ties and what a final LIMIT keeps of one. */
export function randomQuery(random: Random, tables: readonly Relation[]): string {
  return new Queries(random, [...tables]).statement();
}

class Queries {
  private names = 0;

  constructor(
    private readonly random: Random,
    private readonly tables: Relation[],
  ) {}

  statement(): string {
    const { random } = this;
    const context = { depth: random.between(0, 2), maxRows: MAX_ROWS, outer: [] };
    const cte = random.chance(0.15) ? this.cte() : '';
    const { sql, columns } = random.chance(0.05) ? this.averages(context) : this.query(context);
    // An average may differ in its last bits, so it is never a key.
    const keys = columns.filter(() => random.chance(0.6));
    const order = keys.length > 0 && random.chance(0.5) ? this.orderBy(keys) : '';
    return `${cte}${sql}${order}${random.chance(order ? 0.5 : 0.05) ? this.limit() : ''}`;
  }

  private cte(): string {
    const name = `w${++this.names}`;
    const body = this.subquery({ depth: 0, maxRows: 300, outer: [] });
    // Listed several times, so that it is often read twice.
    this.tables.push(...Array(5).fill({ ...body, sql: name }));
    return `WITH ${name} AS ${body.sql}\n`;
  }

  private query(context: Context, wanted?: readonly Type[]): Relation {
    const first = this.select(context, wanted);
    if (!this.random.chance(0.12)) return first;
    const types = first.columns.map(({ type }) => type);
    const second = this.query({ ...context, depth: context.depth - 1 }, types);
    return {
      sql: `${first.sql}\nUNION ALL ${second.sql}`,
      rows: first.rows + second.rows,
      columns: first.columns.map((column, i) => ({
        ...column,
        max: Math.max(column.max, second.columns[i].max),
      })),
    };
  }

  /** Its LIMIT follows an order on all columns, so that the rows it keeps are certain. */
  private subquery(context: Context, wanted?: readonly Type[]): Relation {
    const query = this.query(context, wanted);
    const tail = this.random.chance(0.15) ? this.orderBy(query.columns) + this.limit() : '';
    return { ...query, sql: `(${query.sql}${tail})` };
  }

  private select(context: Context, wanted?: readonly Type[]): Relation {
    const { random } = this;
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
    const list = byAll ? 'ALL' : keys.map(({ sql }) => sql).join(', ');
    const sql = `${from.sql}${list && ` GROUP BY ${list}`}${having}`;
    const derived =
      wanted || byAll ? [] : random.several(0, 1, () => groups.of(groups.someType(), 1));
    const items = wanted ? calls : [...keys, ...calls, ...derived];
    return selection('SELECT', items, { ...from, sql });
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
    let from = this.source(context);
    for (let joins = random.pick([0, 0, 0, 1, 1, 2, 3]); joins > 0; joins--) {
      from = this.join(from, context);
    }
    const input = this.scope(from, context);
    // Half are alternatives, or too many results would be empty.
    const filter = () => `(${random.several(1, 2, () => input.predicate(1)).join(' OR ')})`;
    const conjuncts = random.several(0, 1, filter);
    if (context.outer.length > 0 && random.chance(0.85)) {
      conjuncts.push(this.link(from.columns, context.outer));
    }
    const where = conjuncts.length > 0 ? ` WHERE ${conjuncts.join(' AND ')}` : '';
    return { ...from, sql: ` FROM ${from.sql}${where}` };
  }

  private join(left: Relation, { depth, maxRows }: Context): Relation {
    const { random } = this;
    const right = this.source({ depth, maxRows: maxRows / (left.rows + 1), outer: [] });
    const columns = [...left.columns, ...right.columns];
    const kind = random.pick(JOINS);
    const conditions = [
      this.link(left.columns, right.columns),
      ...(random.chance(0.15) ? [this.link(left.columns, right.columns)] : []),
      ...(random.chance(0.25) ? [new Expressions(random, columns).predicate(0)] : []),
    ];
    const on = kind === 'CROSS JOIN' ? '' : ` ON ${conditions.join(' AND ')}`;
    const rows = (left.rows + 1) * (right.rows + 1);
    return { sql: `${left.sql}\n${kind} ${right.sql}${on}`, columns, rows };
  }

  /** Mostly an equality, between one side and the other. */
  private link(left: readonly Term[], right: readonly Term[]): string {
    const { random } = this;
    const has = (side: readonly Term[], type: Type) => side.some((column) => column.type === type);
    const shared = LIKELY_KEYS.filter((type) => has(left, type) && has(right, type));
    const type = random.pick(shared.length > 0 ? shared : LIKELY_KEYS);
    const depth = random.chance(0.8) ? 0 : 1;
    const operator = random.chance(0.8)
      ? '='
      : random.pick(['<', '>=', '<>', 'IS NOT DISTINCT FROM']);
    const a = new Expressions(random, left).of(type, depth).sql;
    return `(${a} ${operator} ${new Expressions(random, right).comparable(type, depth)})`;
  }

  private source(context: Context): Relation {
    const { random } = this;
    const alias = `r${++this.names}`;
    const fitting = this.tables.filter(({ rows }) => rows <= context.maxRows);
    const { sql, columns, rows } = random.oneOf([
      ...Array(6).fill(() => {
        const table = random.pick(fitting);
        return (table.rows > 4 || random.chance(table.rows > 0 ? 0.4 : 0.1)) && table;
      }),
      () => context.depth > 0 && this.subquery({ ...context, depth: context.depth - 1 }),
      () => context.depth > 0 && this.subquery({ ...context, depth: 0 }),
      () => random.chance(0.3) && this.values(),
      () => random.chance(0.2) && this.series(),
    ]) as Relation;
    const names = /^(\(VALUES|generate)/.test(sql)
      ? `(${columns.map((column) => column.sql)})`
      : '';
    return {
      sql: `${sql} AS ${alias}${names}`,
      columns: columns.map((column) => ({ ...column, sql: `${alias}.${column.sql}` })),
      rows,
    };
  }

  private values(): Relation {
    const { random } = this;
    const types = random.several(1, 3, () => random.pick(LIKELY_KEYS));
    const rows = random.several(1, 4, () =>
      types.map((type) => literal(random.chance(0.2) ? null : randomValue(random, type), type)),
    );
    return {
      sql: `(VALUES ${rows.map((row) => `(${row.map(({ sql }) => sql).join(', ')})`).join(', ')})`,
      columns: types.map((type, i) => ({
        sql: `c${i}`,
        type,
        max: Math.max(...rows.map((row) => row[i].max)),
      })),
      rows: rows.length,
    };
  }

  private series(): Relation {
    const sql = `generate_series(CAST(-2 AS BIGINT), ${this.random.between(-3, 7)})`;
    return { sql, columns: [{ sql: 'c0', type: 'bigint', max: 7 }], rows: 10 };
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
      return { ...columns[0], sql: `(${sql}${this.orderBy(columns)} LIMIT 1)` };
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

  private orderBy(keys: readonly Term[]): string {
    const items = keys.map(({ sql }) => sql + this.random.pick(DIRECTIONS));
    return ` ORDER BY ${(this.random.chance(0.5) ? items : items.reverse()).join(', ')}`;
  }

  private limit(): string {
    const offset = this.random.chance(0.3) ? ` OFFSET ${this.random.pick([1, 1, 2, 5, 50])}` : '';
    return ` LIMIT ${this.random.pick([0, 1, 1, 2, 3, 3, 5, 7, 10, 20, 100, 3000])}${offset}`;
  }
}

function selection(keyword: string, items: readonly Term[], from: Relation): Relation {
  return {
    sql: `${keyword} ${items.map(({ sql }, i) => `${sql} AS c${i}`).join(', ')}${from.sql}`,
    columns: items.map((item, i) => ({ ...item, sql: `c${i}` })),
    rows: Math.max(from.rows, 1),
  };
}
