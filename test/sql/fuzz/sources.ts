import { Expressions } from './expressions.ts';
import type { Random } from './random.ts';
import type { Relation } from './tables.ts';
import { literal, randomValue, type Term, TYPES, type Type } from './values.ts';

const JOINS = ['JOIN', 'JOIN', 'LEFT JOIN', 'LEFT JOIN', 'RIGHT JOIN', 'FULL JOIN', 'CROSS JOIN'];
const LIKELY_KEYS: readonly Type[] = ['integer', 'integer', 'bigint', 'varchar', ...TYPES];
/** No list is longer. */
const MAX_ELEMENTS = 12;

export interface Context {
  /** How many more levels of subquery may follow. */
  readonly depth: number;
  readonly maxRows: number;
  /** The columns of the enclosing queries. */
  readonly outer: readonly Term[];
}

/** What stands in FROM. */
export class Sources {
  private names = 0;

  constructor(
    private readonly random: Random,
    private readonly tables: readonly Relation[],
    private readonly subquery: (context: Context) => Relation,
  ) {}

  from(context: Context): Relation {
    const { random } = this;
    let from = this.source(context);
    for (let joins = random.pick([0, 0, 0, 1, 1, 2, 3]); joins > 0; joins--) {
      from = (random.chance(0.12) && this.lateral(from, context)) || this.join(from, context);
    }
    return from;
  }

  private lateral(left: Relation, { depth, maxRows }: Context): Relation | false {
    const alias = `r${++this.names}`;
    const room = maxRows / (left.rows + 1);
    const input = new Expressions(this.random, left.columns);
    const unnests = this.random.chance(0.5);
    if (unnests && room < MAX_ELEMENTS) return false;
    const right: Relation = unnests
      ? {
          sql: `unnest(${input.of('list', 1).sql})`,
          columns: [{ sql: 'c0', type: 'integer', max: 2 ** 31 }],
          rows: MAX_ELEMENTS,
        }
      : this.subquery({ depth: depth - 1, maxRows: room, outer: left.columns });
    const table = `LATERAL ${right.sql} AS ${alias}(${right.columns.map(({ sql }) => sql)})`;
    return {
      sql: `${left.sql}\n${this.random.pick([`CROSS JOIN ${table}`, `LEFT JOIN ${table} ON true`])}`,
      columns: [
        ...left.columns,
        ...right.columns.map((it) => ({ ...it, sql: `${alias}.${it.sql}` })),
      ],
      rows: (left.rows + 1) * (right.rows + 1),
    };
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
  link(left: readonly Term[], right: readonly Term[]): string {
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
        const isMiddling = table.rows > 4 && table.rows < 1000;
        return (isMiddling || random.chance(table.rows > 0 ? 0.4 : 0.1)) && table;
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
}
