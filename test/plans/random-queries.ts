export const TABLES = ['p', 'q', 'r', 's'];
export const COLUMNS = ['a', 'b'];

/** Writes queries that nest joins, subqueries, aggregates, windows and recursions, all over two integer columns. */
export class QueryWriter {
  aliases = 0;

  constructor(readonly random) {}

  pick(choices) {
    return this.random.pick(choices);
  }

  /** Calls one of `simple`, or at times, while there is depth to spend, one of `nested`. */
  oneOf(depth, simple, nested = []) {
    return this.pick(depth > 0 && this.random.chance(0.4) ? nested : simple)();
  }

  /** `scopes` lists the aliases of each enclosing query, nearest first. */
  column(scopes) {
    const scope = this.random.chance(0.7) ? scopes[0] : this.pick(scopes);
    return `${this.pick(scope)}.${this.pick(COLUMNS)}`;
  }

  value(scopes, depth) {
    const column = () => this.column(scopes);
    const number = () => this.pick(['0', '1', '2']);
    const scalar = (shape) => `(SELECT a FROM (${this.select(scopes, depth - 1, shape)}) z)`;
    const divided = (divisor) =>
      `CASE WHEN ${divisor} <> 0 THEN (SELECT min(z.a / ${divisor}::INTEGER) FROM 'q' z) END`;
    return this.oneOf(
      depth,
      [column, column, column, number, () => `coalesce(${column()}, 1)`, () => `${column()} + 1`],
      [
        () => scalar('total'),
        () => scalar('total'),
        () => scalar('first'),
        () => divided(this.column([scopes[0]])),
        () => scalar('rows'),
        () => `CASE WHEN ${this.condition(scopes, depth - 1)} THEN ${column()} ELSE 2 END`,
      ],
    );
  }

  condition(scopes, depth) {
    const column = () => this.column(scopes);
    const op = () => this.pick(['=', '=', '<>', '<', '>=']);
    const not = () => this.pick(['', 'NOT']);
    const part = () => this.condition(scopes, depth - 1);
    const rows = () => `(SELECT a FROM (${this.select(scopes, depth - 1)}) z)`;
    const equality = () => `${column()} = ${this.column([scopes.at(1) ?? scopes[0]])}`;
    const guarded = (divisor) => `(${divisor} <> 0 AND 2 / ${divisor}::INTEGER ${op()} 1)`;
    const guardedIn = (divisor) => `(${divisor} = 0 OR 2 / ${divisor}::INTEGER IN ${rows()})`;
    const either = (shared) => `(${shared} AND ${part()} OR ${part()} AND ${shared})`;
    return this.oneOf(
      depth,
      [
        equality,
        equality,
        equality,
        () => `${column()} ${op()} ${this.value(scopes, depth)}`,
        () => `${column()} ${op()} ${this.value(scopes, depth)}`,
        () => `${column()} IS ${not()} NULL`,
        () => `${column()} IS ${not()} DISTINCT FROM ${column()}`,
        () => `${column()} ${not()} IN (1, 2)`,
        () => guarded(column()),
      ],
      [
        () => `${not()} (${part()} AND ${part()})`,
        () => `(${part()} OR ${part()})`,
        () => `(${part()} AND ${part()} OR ${part()} AND ${part()})`,
        () => either(equality()),
        () => guardedIn(this.column([scopes[0]])),
        () => `${not()} EXISTS ${rows()}`,
        () => `${column()} ${not()} IN ${rows()}`,
        () => `(${column()} IN ${rows()}) IS ${this.pick(['NULL', 'TRUE', 'FALSE'])}`,
        () => `${column()} ${op()} ${this.pick(['ANY', 'ALL'])} ${rows()}`,
      ],
    );
  }

  from(outer, depth) {
    const table = (scopes) =>
      this.oneOf(
        depth,
        [() => `'${this.pick(TABLES)}'`, () => `'${this.pick(TABLES)}'`, () => 'w'],
        [
          () => `(${this.select(scopes, depth - 1)})`,
          () => `(${this.select(scopes, depth - 1)})`,
          () => `(SELECT a, unnest([a, b]) b FROM (${this.select(scopes, depth - 1)}) z)`,
        ],
      );
    const aliases = [`t${++this.aliases}`];
    let text = `${table(outer)} ${aliases[0]}`;
    while (aliases.length < 4 && this.random.chance(outer.length > 0 ? 0.25 : 0.55)) {
      const kind = this.pick(['INNER', 'INNER', 'INNER', 'LEFT', 'LEFT', 'RIGHT', 'FULL']);
      const lateral =
        depth > 0 && (kind === 'INNER' || kind === 'LEFT') && this.random.chance(0.25);
      const before = [...aliases];
      const right = lateral
        ? `LATERAL (${this.select([before, ...outer], depth - 1)})`
        : table(outer);
      const alias = `t${++this.aliases}`;
      aliases.push(alias);
      const key = `${this.column([before])} = ${this.column([[alias]])}`;
      const more = this.condition([aliases, ...outer], depth);
      text += ` ${kind} JOIN ${right} ${alias} ON ${this.pick([key, key, more, `${key} AND ${more}`])}`;
    }
    return { text, aliases };
  }

  /** A query with the columns of a table. A limit always comes with a total order. */
  select(outer, depth, shape = this.pick(SHAPES)) {
    if (shape === 'union') {
      const arm = () => `(${this.select(outer, depth - 1, this.pick(['rows', 'total', 'page']))})`;
      return `${arm()} ${this.pick(['UNION ALL', 'UNION ALL', 'INTERSECT', 'EXCEPT ALL'])} ${arm()}`;
    }
    if (shape === 'windows') return this.windows(outer, depth);
    if (shape === 'recursion') return this.recursion(outer, depth);
    const { text, aliases } = this.from(outer, depth);
    const scopes = [aliases, ...outer];
    const conjuncts = Array.from({ length: this.pick([0, 1, 1, 2]) }, () =>
      this.condition(scopes, depth),
    );
    const body = `FROM ${text} WHERE ${conjuncts.join(' AND ') || 'TRUE'}`;
    const call = () =>
      `${this.pick(['count', 'count', 'sum', 'min'])}(${this.pick(['', '', 'DISTINCT'])} ${this.column([aliases])})` +
      this.pick(['', '', '', ` FILTER (WHERE ${this.column([aliases])} > 0)`]);
    const having = this.pick(['', '', 'HAVING count(*) <> 1']);
    if (shape === 'total') return `SELECT ${call()} a, ${call()} b ${body} ${having}`;
    if (shape === 'groups') {
      const key = this.column([aliases]);
      const keys = this.pick([key, key, `ROLLUP (${key})`]);
      return `SELECT ${key} a, ${call()} b ${body} GROUP BY ${keys} ${having}`;
    }
    const list = `${this.value(scopes, depth)} a, ${this.value(scopes, 0)} b`;
    if (shape === 'rows') return `SELECT ${this.pick(['', '', 'DISTINCT'])} ${list} ${body}`;
    const order = `ORDER BY 2 ${this.pick(['', 'DESC', 'NULLS FIRST'])}, 1`;
    const limit = shape === 'first' ? '1' : this.pick(['2', '3 OFFSET 1', 'ALL OFFSET 1']);
    return `SELECT ${list} ${body} ${order} LIMIT ${limit}`;
  }

  /** Rows that tie in a numbering are equal, so that it has one result. */
  windows(outer, depth) {
    const partition = () =>
      this.pick(['', 'PARTITION BY a', 'PARTITION BY a', 'PARTITION BY b, a']);
    const over = () =>
      `OVER (${partition()} ${this.pick(['', 'ORDER BY b', 'ORDER BY b DESC, a'])})`;
    const call = () => `${this.pick(['rank()', 'count(*)', 'sum(b)', 'min(b)'])} ${over()}`;
    const number = `row_number() OVER (${partition()} ORDER BY b DESC, a)`;
    const qualify = this.pick([
      `${number} ${this.pick(['= 1', '<= 2', '< 2', '> 1'])}`,
      `${call()} < 3`,
    ]);
    return `SELECT a, ${this.pick(['z.b', call(), `${call()} + ${call()}`])} b
      FROM (${this.select(outer, depth - 1)}) z QUALIFY ${qualify}`;
  }

  recursion(outer, depth) {
    const [name, last, other] = [0, 1, 2].map(() => `t${++this.aliases}`);
    const scopes = [[last, other], ...outer];
    const step = `SELECT ${last}.a + 1, ${other}.b FROM ${name} ${last}, ${this.pick(["'q'", 'w'])} ${other}
      WHERE ${last}.a < 3 AND ${this.condition(scopes, depth - 1)}`;
    const anchor = `SELECT a::BIGINT a, b::BIGINT b FROM (${this.select(outer, depth - 1, 'rows')}) z`;
    return `WITH RECURSIVE ${name} AS (${anchor} UNION ${this.pick(['', 'ALL'])} ${step})
      SELECT a, b FROM ${name}`;
  }

  query() {
    return `WITH w AS (SELECT a, b FROM 'p' WHERE b <> 1) SELECT * FROM (${this.select([], this.pick([1, 2, 2, 3]))}) z`;
  }
}

const SHAPES = [
  'rows',
  'rows',
  'rows',
  'rows',
  'total',
  'groups',
  'groups',
  'page',
  'union',
  'windows',
  'windows',
  'recursion',
];
