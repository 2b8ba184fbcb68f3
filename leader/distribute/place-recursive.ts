import type { Recursive } from '../plan/plan.ts';
import type { DistributionContext } from './context.ts';
import { ANYWHERE } from './partitioning.ts';
import { type PhysicalPlan, pipedInputs, type Save, tracksMatches } from './physical-plan.ts';
import { placeArm } from './place-union.ts';
import { onLeader, type Side } from './side.ts';
import { blockingInputs } from './streams.ts';

/** Each round's new rows pass through the leader, which so knows when to stop. */
export function placeRecursive(recursive: Recursive, context: DistributionContext): Side {
  const { id, columns, distinct } = recursive;
  const [anchor, step] = [recursive.anchor, recursive.step].map(
    (arm) => onLeader(placeArm(arm, columns, columns, context)).plan,
  );
  const rows = context.estimator.rows(recursive);
  const saves = sortSaves(step, id, context);
  return {
    plan: {
      kind: 'recursive',
      site: 'leader',
      rows,
      id,
      columns,
      anchor,
      step,
      distinct,
      ...saves,
    },
    columns,
    partitioning: ANYWHERE,
  };
}

/** A table that does not depend on the last rows is built once, and probed in every round. */
function sortSaves(step: PhysicalPlan, id: number, { publishedKeys }: DistributionContext) {
  const inputsOf = (plan: PhysicalPlan) => blockingInputs(plan, publishedKeys);
  const known = new Map<Save, boolean>();
  const varies = (save: Save): boolean => {
    const answer = known.get(save) ?? dependsOnRound(save.input);
    known.set(save, answer);
    return answer;
  };
  const dependsOnRound = (plan: PhysicalPlan): boolean =>
    piped(plan).some(
      (each) =>
        (each.kind === 'lastRows' && each.id === id) ||
        (each.kind === 'recursive' && each.repeated.some(varies)),
    ) || inputsOf(plan).some(varies);

  const repeated = new Set<Save>();
  const constant = new Set<Save>();
  const visit = (plan: PhysicalPlan) => {
    // A table whose rows are flagged as they match must start each round clean.
    const flagged = piped(plan).flatMap((it) =>
      it.kind === 'join' && tracksMatches(it) ? it.build : [],
    );
    for (const save of inputsOf(plan)) {
      if (!varies(save) && !flagged.includes(save)) constant.add(save);
      else if (!repeated.has(save)) {
        repeated.add(save);
        visit(save.input);
      }
    }
  };
  visit(step);
  return { repeated: [...repeated], constant: [...constant].filter((save) => !repeated.has(save)) };
}

function piped(plan: PhysicalPlan): PhysicalPlan[] {
  return [plan, ...pipedInputs(plan).flatMap(piped)];
}
