// PostgreSQL's own parser reads random chains of operators. Its tree, written back with every
// parenthesis, must mean to Shoal what the bare text does; and both must refuse the same texts.

import { loadModule, parseSync } from 'libpg-query';
import { beforeAll, expect, test } from 'vitest';
import { Random } from '../sql/fuzz/random.ts';
import { shape } from '../unit/sql/shape.ts';

const SEED = process.env.SHOAL_FUZZ_SEED ?? 1;
const CASES = 1500 * Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);

const words = (text: string) => text.split(',').map((each) => each.trim());

const SYMBOLS = words('+, -, *, /, %, ^, ||, ->, ->>, #>, #>>, &, |, #, <<, >>, ~, !~*, @>, ~~');
const INFIX = [
  SYMBOLS,
  words('+, -, *, /, %, ^, AT TIME ZONE'),
  words('=, <>, <, <=, >, >=, IS DISTINCT FROM, IS NOT DISTINCT FROM'),
  words('LIKE, NOT LIKE, ILIKE, SIMILAR TO, NOT SIMILAR TO, LIKE p ESCAPE'),
  words('BETWEEN p AND, NOT BETWEEN p + q AND, BETWEEN SYMMETRIC p = q AND'),
  words('AND, OR'),
];
const PREFIX = words('-, +, ~, @, NOT, NOT');
const POSTFIX = words(`IS NULL, IS NOT NULL, ISNULL, IS TRUE, IS NOT UNKNOWN, ::text, IN (p),
  NOT IN (p), = ANY (p), < ALL (p)`);
const SET_OPERATORS = words('UNION, UNION ALL, INTERSECT, INTERSECT ALL, EXCEPT, EXCEPT ALL');
const JOINS = words('JOIN, JOIN, LEFT JOIN, FULL OUTER JOIN, CROSS JOIN, NATURAL RIGHT JOIN');

const name = (random: Random) => `n${random.below(100)}`;

function expression(random: Random): string {
  const operand = () => {
    const atom = random.chance(0.1) ? `(${expression(random)})` : name(random);
    const some = (choices: string[]) =>
      random.chance(0.25) ? random.several(1, 2, () => random.pick(choices)) : [];
    return [...some(PREFIX), atom, random.chance(0.1) ? '[p]' : '', ...some(POSTFIX)].join(' ');
  };
  const link = () => `${random.pick(random.pick(INFIX))} ${operand()}`;
  return [operand(), ...random.several(1, 4, link)].join(' ');
}

function setOperation(random: Random): string {
  const limited = (text: string, chance: number) =>
    random.chance(chance) ? `${text} ${random.pick(['LIMIT p', 'ORDER BY p'])}` : text;
  const arm = () =>
    random.chance(0.15) ? `(${setOperation(random)})` : limited(`SELECT ${name(random)}`, 0.02);
  const rest = random.several(1, 4, () => `${random.pick(SET_OPERATORS)} ${arm()}`);
  return `${arm()} ${rest.join(' ')}`;
}

/** A join's condition may come at once, after later joins, or never. */
function joins(random: Random): string {
  const table = () => (random.chance(0.1) ? `(${joins(random)})` : name(random));
  const parts = [table()];
  let open = 0;
  const close = (chance: number) => {
    for (; open > 0 && random.chance(chance); open--) parts.push(`ON ${name(random)}`);
  };
  for (let count = random.between(1, 4); count > 0; count--) {
    const join = random.pick(JOINS);
    parts.push(join, table());
    if (!/CROSS|NATURAL/.test(join)) open++;
    close(0.6);
  }
  close(0.95);
  return parts.join(' ');
}

const OPERATOR_WORDS = {
  AEXPR_DISTINCT: 'IS DISTINCT FROM',
  AEXPR_NOT_DISTINCT: 'IS NOT DISTINCT FROM',
};
const PATTERN_WORDS = { AEXPR_LIKE: 'LIKE', AEXPR_ILIKE: 'ILIKE', AEXPR_SIMILAR: 'SIMILAR TO' };

function writeOperator({
  kind,
  name: [
    {
      String: { sval: symbol },
    },
  ],
  lexpr,
  rexpr,
}): string {
  const left = lexpr ? write(lexpr) : '';
  const not = symbol[0] === '!' || symbol === '<>' ? 'NOT' : '';
  if (kind in PATTERN_WORDS) {
    const isEscaped = /escape/.test(rexpr.FuncCall?.funcname[1].String.sval);
    const pattern = isEscaped ? rexpr.FuncCall.args : [rexpr];
    return `${left} ${not} ${PATTERN_WORDS[kind]} ${pattern.map(write).join(' ESCAPE ')}`;
  }
  if (kind === 'AEXPR_IN') return `${left} ${not} IN (${rexpr.List.items.map(write)})`;
  if (/BETWEEN/.test(kind)) return `${left} ${symbol} ${rexpr.List.items.map(write).join(' AND ')}`;
  if (/ANY|ALL/.test(kind)) return `${left} ${symbol} ${kind.slice(-3)} (${write(rexpr)})`;
  return `${left} ${OPERATOR_WORDS[kind] ?? symbol} ${write(rexpr)}`;
}

function writeSelect({ op, all, larg, rarg, targetList, ...clauses }): string {
  const { fromClause, whereClause, sortClause, limitCount } = clauses;
  const operator = `${op.replace('SETOP_', '')} ${all ? 'ALL' : ''}`;
  const crossed = (left: string, right: string) => `(${left} CROSS JOIN ${right})`;
  return [
    larg
      ? `(${writeSelect(larg)}) ${operator} (${writeSelect(rarg)})`
      : `SELECT ${write(targetList[0].ResTarget.val)}`,
    fromClause && `FROM ${fromClause.map(write).reduce(crossed)}`,
    whereClause && `WHERE ${write(whereClause)}`,
    sortClause && `ORDER BY ${write(sortClause[0].SortBy.node)}`,
    limitCount && `LIMIT ${write(limitCount)}`,
  ].join(' ');
}

const WRITERS = {
  A_Expr: writeOperator,
  A_Indirection: ({ arg }) => `${write(arg)}[p]`,
  BoolExpr: ({ boolop, args }) =>
    boolop === 'NOT_EXPR'
      ? `NOT ${write(args[0])}`
      : args.map(write).join(` ${boolop.replace('_EXPR', '')} `),
  BooleanTest: ({ arg, booltesttype }) => `${write(arg)} ${booltesttype.replaceAll('_', ' ')}`,
  ColumnRef: ({ fields }) => fields[0].String.sval,
  FuncCall: ({ args: [zone, value] }) => `${write(value)} AT TIME ZONE ${write(zone)}`,
  JoinExpr: ({ jointype, isNatural, larg, rarg, quals }) => {
    const type = jointype.replace('JOIN_', '');
    const head = isNatural ? `NATURAL ${type}` : quals ? type : 'CROSS';
    return `${write(larg)} ${head} JOIN ${write(rarg)} ${quals ? `ON ${write(quals)}` : ''}`;
  },
  NullTest: ({ arg, nulltesttype }) => `${write(arg)} ${nulltesttype.replaceAll('_', ' ')}`,
  TypeCast: ({ arg }) => `${write(arg)}::text`,
};

function write(wrapped): string {
  const [[kind, node]] = Object.entries<never>(wrapped);
  return kind === 'RangeVar' ? wrapped.RangeVar.relname : `(${WRITERS[kind](node)})`;
}

function postgresTree(sql: string) {
  try {
    return parseSync(sql).stmts[0].stmt.SelectStmt;
  } catch (error) {
    if (/^syntax error/.test(error.message)) return undefined;
    throw error;
  }
}

beforeAll(() => loadModule());

test.each([
  ['expressions', (random: Random) => `SELECT p WHERE ${expression(random)}`],
  ['set operations', setOperation],
  ['joins', (random: Random) => `SELECT p FROM ${random.several(1, 3, () => joins(random))}`],
])('%s group as in PostgreSQL', (subject, generate) => {
  let refused = 0;
  for (let index = 0; index < CASES; index++) {
    const sql = generate(new Random(SEED, subject, index));
    const tree = postgresTree(sql);
    if (tree) {
      expect(() => shape(sql), sql).not.toThrow();
      expect(shape(sql), sql).toEqual(shape(writeSelect(tree)));
    } else {
      expect(() => shape(sql), sql).toThrow(/^syntax error/);
      refused++;
    }
  }
  expect(refused / CASES).toBeGreaterThan(0.02);
  expect(refused / CASES).toBeLessThan(0.5);
});
