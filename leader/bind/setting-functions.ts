import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { BOOLEAN, type SqlType, VARCHAR } from '../../shared/types/sql-type.ts';
import { castTo } from '../functions/coerce.ts';
import { literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type * as ast from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import type { Binder } from './binder.ts';
import { constantValue, isConstant } from './constant.ts';

const SIGNATURES = new Map<string, { types: SqlType[]; least: number; usage: string }>([
  ['current_setting', { types: [VARCHAR, BOOLEAN], least: 1, usage: 'name [, missing_ok]' }],
  ['set_config', { types: [VARCHAR, VARCHAR, BOOLEAN], least: 3, usage: 'name, value, is_local' }],
]);

/**
 * Settings are the leader's, so these are settled as the statement is bound. Undefined for a call
 * of another function.
 */
export function bindSettingCall(
  binder: Binder,
  call: ast.Call,
  args: readonly Expr[],
): Expr | undefined {
  const signature = SIGNATURES.get(call.name);
  if (!signature) return undefined;
  if (args.length < signature.least || args.length > signature.types.length) {
    throw new ShoalError('undefinedFunction', `${call.name} takes (${signature.usage})`);
  }
  if (!args.every(isConstant)) {
    throw unsupported(`${call.name} with an argument that is not constant`, call.offset);
  }
  const [text, second, third] = args.map((arg, at) =>
    constantValue(binder, castTo(arg, signature.types[at])),
  );
  if (typeof text !== 'string') return literal(null, VARCHAR);
  const { settings } = binder.catalog.facts;
  const { offset } = call;
  if (call.name === 'current_setting') {
    return literal(settings.read({ text, offset }, second === 1n), VARCHAR);
  }
  const value = typeof second === 'string' ? { text: second, offset } : undefined;
  return literal(settings.write({ text, offset }, value, third === 1n), VARCHAR);
}
