import { evaluateConstant } from '../../../leader/codegen/evaluate-constant.ts';
import { js } from '../../../leader/codegen/fragments/code.ts';
import { Module } from '../../../leader/codegen/fragments/module.ts';
import { rowAt } from '../../../leader/codegen/tuples/rows.ts';
import { evaluate } from '../../../leader/codegen/values/evaluate.ts';
import { asBigInt } from '../../../leader/codegen/values/scalar.ts';
import { validBit } from '../../../leader/codegen/values/value.ts';
import { castTo } from '../../../leader/functions/coerce.ts';
import { bindCall } from '../../../leader/functions/registry.ts';
import { literal, TRUE } from '../../../leader/plan/build-expr.ts';
import { Constants } from '../../../leader/specialize/constants.ts';
import { specializeExpr } from '../../../leader/specialize/specialize-expr.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { loadScript } from '../../../shared/runtime/loader.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import { BIGINT, VARCHAR } from '../../../shared/types/sql-type.ts';

/** A quoted string or NULL, as the binder gives it. */
export const untyped = (value) => ({ kind: 'literal', value, type: VARCHAR, untyped: true });

export const typed = (text, type) => castTo(untyped(text), type);

export const column = (type) => ({ kind: 'column', id: 1, type });

/** A call in which a string stands for an untyped literal, and a number for a BIGINT. */
export function call(name, ...args) {
  const asExpr = (arg) => {
    if (typeof arg === 'number') return literal(BigInt(arg), BIGINT);
    return typeof arg === 'string' || arg === null ? untyped(arg) : arg;
  };
  return bindCall(name, args.map(asExpr));
}

/** The same value, but like a column without statistics: not constant, and of any size. */
export function unknown(value) {
  const { type } = value;
  const { min = value.value, max = value.value } = rangeOfType(type) ?? {};
  const branches = [value, literal(min, type)].map((result) => ({ when: TRUE, result }));
  return { kind: 'case', branches, otherwise: literal(max, type), type };
}

/** The value as text, or `error` and the SQLSTATE. */
export function outcome(build, run = evaluateConstant) {
  try {
    const expr = build();
    const value = run(expr);
    return value === null ? null : formatDatum(value, expr.type);
  } catch (error) {
    if (error instanceof ShoalError) return `error ${error.sqlState}`;
    throw error;
  }
}

export function specialize(expr, mayGuess) {
  const constants = new Constants();
  return { ...specializeExpr(expr, { constants, mayGuess }), constants: constants.values };
}

/** Evaluates an exact expression as a segment first tries to: in doubles, or else with a Miss. */
export function evaluateByGuess(expr) {
  const { term, constants } = specialize(expr, true);
  const module = new Module();
  const run = module.kernel('guess', (code) => {
    const value = evaluate(term, rowAt(code, new Map(), js`0`));
    return js`${validBit(value)} ? ${asBigInt(value)} : null`;
  });
  module.setup.run(js`return ${run}`);
  return loadScript(module.source(), 'guess.js').open({ constants });
}
