import { canFail, isVolatile } from '../functions/properties.ts';
import type { Expr } from '../plan/expr.ts';
import { memoised } from './scope.ts';

/** Whether evaluating it on other rows, or more often, can go unnoticed. */
export const isHarmless = memoised((expr: Expr) => !canFail(expr) && !isVolatile(expr));

/**
 * Whether a conjunct may run earlier than it was written. One that can fail is guarded by all those
 * before it, so it may not pass any of them; a volatile one must see the very rows it was given.
 */
export function mayAdvance(conjunct: Expr, passesOthers: boolean): boolean {
  return isHarmless(conjunct) || (!passesOthers && !isVolatile(conjunct));
}

/** Parts conjuncts into those that `fit` an earlier place and may go there, and the rest. */
export function advance(conjuncts: readonly Expr[], fit: (conjunct: Expr) => boolean) {
  const moved: Expr[] = [];
  const kept: Expr[] = [];
  for (const conjunct of conjuncts) {
    (fit(conjunct) && mayAdvance(conjunct, kept.length > 0) ? moved : kept).push(conjunct);
  }
  return { moved, kept };
}
