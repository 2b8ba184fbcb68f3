import type { ProjectStep } from '../../specialize/descriptor.ts';
import { materialize } from '../tuples/materialize.ts';
import type { Rows } from '../tuples/rows.ts';
import type { StepContext } from './operator.ts';

export function project(step: ProjectStep, input: Rows, context: StepContext): void {
  const terms = step.items.map((item) => item.term);
  const computed = materialize(context.driver, input, terms);
  const columns = new Map(input.columns);
  for (const [index, { slot }] of step.items.entries()) columns.set(slot, computed[index]);
  context.consume(context.driver, { count: input.count, columns });
}
