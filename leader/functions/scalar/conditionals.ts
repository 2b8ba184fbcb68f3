// Other dialects' spellings of CASE and COALESCE. Each binds to those, and so is as lazy.

import { BOOLEAN, type SqlType, typeName, VARCHAR } from '../../../shared/types/sql-type.ts';
import { compare, isNull, literal, not } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { coerceTo, isUntyped, makeAlike, unify } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';

const NULL: Expr = { kind: 'literal', value: null, type: VARCHAR, untyped: true };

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

/**
 * `rest` is the searches, their results and any default. `subject` is called for each search, since
 * two copies of a subquery must not share their columns.
 */
export function bindDecode(subject: () => Expr, rest: readonly Expr[]): Expr {
  const paired = rest.slice(0, rest.length & ~1);
  const conditions = paired
    .filter((_, at) => at % 2 === 0)
    .map((search) => {
      const [left, right] = makeAlike([subject(), search]);
      return compare('notDistinct', left, right);
    });
  const results = paired.filter((_, at) => at % 2 === 1);
  return choose('DECODE', conditions, [...results, rest[paired.length] ?? NULL]);
}

const decode: ScalarFunction = {
  name: 'decode',
  usage: 'decode(x, search, result, ..., default)',
  summary:
    'The result after the first `search` that equals `x`, where NULL equals NULL; else `default`, or NULL.',
  canFail: false,
  bind: ([subject, ...rest]) => (rest.length < 2 ? undefined : bindDecode(() => subject, rest)),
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
