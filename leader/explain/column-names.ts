import type { Column, ColumnId } from '../plan/expr.ts';
import type { Plan, Query } from '../plan/plan.ts';
import { inputsOf, outputOf } from '../plan/walk-plan.ts';
import type { Write } from '../plan/write.ts';
import type { NameOf } from './describe-step.ts';

/** A column goes by the name that it has where it is first made. */
export function namesIn(work: Query | Write): NameOf {
  const names = new Map<ColumnId, string>();
  const add = ({ id, name }: Column) => {
    if (!names.has(id)) names.set(id, name);
  };
  const collect = (plan: Plan) => {
    inputsOf(plan).forEach(collect);
    outputOf(plan).forEach(add);
  };
  if ('targets' in work) for (const { column } of work.numberings) add(column);
  collect('targets' in work ? work.query.plan : work.plan);
  return (id) => names.get(id) ?? 'key';
}
