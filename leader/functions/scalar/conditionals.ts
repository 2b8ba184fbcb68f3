// Other dialects' spellings of CASE and COALESCE. Each binds to those, and so is as lazy.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BOOLEAN, type SqlType, typeName, VARCHAR } from '../../../shared/types/sql-type.ts';
import { compare, isNull, literal, not } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { someExpr } from '../../plan/walk-expr.ts';
import { coerceTo, isUntyped, makeAlike, unify } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';

const NULL: Expr = { kind: 'literal', value: null, type: VARCHAR, untyped: true };
/** DECODE repeats its subject in each branch, so nesting multiplies its size. */
const MAX_REPEATED_PARTS = 100_000;

/** `results` has one more than `conditions`: the last is for when none holds. */
function choose(name: string, conditions: readonly Expr[], results: readonly Expr[]): Expr {
  const alike = unify(results, name);
  const branches = conditions.map((when, at) => ({ when, result: alike[at] }));
  return { kind: 'case', branches, otherwise: alike[conditions.length], type: alike[0].type };
}

const nvl: ScalarFunction = {
  name: 'nvl',
  aliases: ['ifnull'],
  usage: 'nvl(a, b, ...), ifnull(a, b)',
  summary: 'The first that is not NULL, like `coalesce`.',
  canFail: false,
  bind(args) {
    const alike = unify(args, 'NVL');
    return alike.length > 1 ? { kind: 'coalesce', args: alike, type: alike[0].type } : alike[0];
  },
};

const nvl2: ScalarFunction = {
  name: 'nvl2',
  usage: 'nvl2(x, a, b)',
  summary: '`a` if `x` is not NULL, else `b`.',
  canFail: false,
  bind: ([value, ...results]) =>
    results.length === 2 ? choose('NVL2', [not(isNull(value))], results) : undefined,
};

const iff: ScalarFunction = {
  name: 'if',
  aliases: ['iff'],
  usage: 'if(condition, a, b), iff(condition, a, b)',
  summary: '`a` if the condition is true, else `b`.',
  canFail: false,
  bind: ([condition, ...results]) =>
    results.length === 2 ? choose('IF', [coerceTo(condition, BOOLEAN)], results) : undefined,
};

function checkRepeatable(subject: Expr, times: number): void {
  let parts = 0;
  if (someExpr(subject, () => ++parts * times > MAX_REPEATED_PARTS)) {
    const message = `nested DECODE calls expand to more than ${MAX_REPEATED_PARTS} expressions`;
    throw new ShoalError('programLimitExceeded', message);
  }
  if (times > 1 && someExpr(subject, (part) => part.kind === 'call' && part.name === 'random')) {
    throw new ShoalError('featureNotSupported', 'DECODE of a random value is not supported', {
      hint: 'Compute the value in a subquery in FROM.',
    });
  }
}

const decode: ScalarFunction = {
  name: 'decode',
  usage: 'decode(x, search, result, ..., default)',
  summary:
    'The result after the first `search` that equals `x`, where NULL equals NULL; else `default`, or NULL.',
  canFail: false,
  bind([subject, ...rest]) {
    if (rest.length < 2) return undefined;
    const otherwise = rest.length % 2 === 1 ? rest.pop() : undefined;
    const searches = rest.filter((_, at) => at % 2 === 0);
    const results = rest.filter((_, at) => at % 2 === 1);
    checkRepeatable(subject, searches.length);
    const conditions = searches.map((search) => {
      const [left, right] = makeAlike([subject, search]);
      return compare('notDistinct', left, right);
    });
    return choose('DECODE', conditions, [...results, otherwise ?? NULL]);
  },
};

const POSTGRES_NAMES: Partial<Record<SqlType['kind'], string>> = {
  decimal: 'numeric',
  double: 'double precision',
  varchar: 'text',
  blob: 'bytea',
  time: 'time without time zone',
  timestamp: 'timestamp without time zone',
  struct: 'record',
};

function postgresName(type: SqlType): string {
  if (type.kind === 'list') return `${postgresName(type.element)}[]`;
  return POSTGRES_NAMES[type.kind] ?? typeName(type).toLowerCase();
}

function namingType(name: string, summary: string, nameOf: (x: Expr) => string): ScalarFunction {
  return {
    name,
    usage: `${name}(x)`,
    summary,
    canFail: false,
    bind: (args) => (args.length === 1 ? literal(nameOf(args[0]), VARCHAR) : undefined),
  };
}

export const CONDITIONALS = [
  nvl,
  nvl2,
  iff,
  decode,
  namingType('typeof', 'The name of its type, such as `DECIMAL(15,2)`.', (x) => typeName(x.type)),
  namingType('pg_typeof', "PostgreSQL's name for its type, such as `numeric`.", (x) =>
    isUntyped(x) ? 'unknown' : postgresName(x.type),
  ),
];
