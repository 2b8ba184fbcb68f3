import { expect } from 'vitest';
import { numberLiteral, untypedLiteral } from '../../../leader/bind/bind-literal.ts';
import { castTo } from '../../../leader/functions/coerce.ts';
import { canFail } from '../../../leader/functions/properties.ts';
import { bindCall } from '../../../leader/functions/registry.ts';
import { inSessionZone, sessionZone } from '../../../leader/functions/session-zone.ts';
import { literal } from '../../../leader/plan/build-expr.ts';
import { parse } from '../../../leader/sql/parser.ts';
import { Miss } from '../../../shared/errors/miss.ts';
import { formatInstant } from '../../../shared/types/format-in-zone.ts';
import { parseTimestampTz } from '../../../shared/types/parse-datetime.ts';
import { BOOLEAN, isExact } from '../../../shared/types/sql-type.ts';
import { zoneNamed } from '../../../shared/types/time-zone.ts';
import { evaluateByGuess, outcome, unknown } from '../../unit/functions/evaluate.ts';

/** Binds calls and casts of literals. `disguise` gets each literal that has a type. */
function bound(syntax, disguise) {
  switch (syntax.kind) {
    case 'null':
    case 'string':
      return untypedLiteral(syntax.text ?? null);
    case 'boolean':
      return literal(BigInt(syntax.value), BOOLEAN);
    case 'number':
      return disguise(numberLiteral(syntax.text));
    case 'cast': {
      const cast = castTo(bound(syntax.value, disguise), syntax.target.type);
      return cast.kind === 'literal' ? disguise(cast) : cast;
    }
    default:
      return bindCall(
        syntax.name,
        syntax.args.map((arg) => bound(arg, disguise)),
      );
  }
}

function syntaxOf(sql) {
  return parse(`SELECT ${sql}`).statement.body.items[0].value;
}

function everyWay(sql) {
  const syntax = syntaxOf(sql);
  const known = () => bound(syntax, (value) => value);
  const proved = outcome(known);
  expect(
    outcome(() => bound(syntax, unknown)),
    sql,
  ).toBe(proved);
  const failsToBind = outcome(known, () => null) !== null;
  if (failsToBind) return proved;

  const expr = known();
  if (proved?.startsWith('error')) expect(canFail(expr), sql).toBe(true);
  try {
    if (isExact(expr.type)) expect(outcome(known, evaluateByGuess), sql).toBe(proved);
  } catch (error) {
    if (!(error instanceof Miss)) throw error;
  }
  const isInstant = expr.type.kind === 'timestamptz' && proved && !proved.startsWith('error');
  return isInstant ? formatInstant(parseTimestampTz(proved), sessionZone()) : proved;
}

/**
 * The value as text, or `error` and the SQLSTATE. It must be the same when proved from the values'
 * own ranges, wide as if nothing were known, and on a guess that doubles are enough.
 */
export function evaluateSql(sql, zone = 'UTC') {
  return inSessionZone(zoneNamed(zone), () => everyWay(sql));
}

/** Fractions may differ in their last digits, or in zeros at the end. */
export function isSameAnswer(ours, theirs) {
  if (ours === theirs) return true;
  if (!/^-?\d+\.\d+$/.test(theirs) || !ours) return false;
  return Math.abs(Number(ours) - Number(theirs)) <= Math.abs(Number(theirs)) * 1e-15;
}
