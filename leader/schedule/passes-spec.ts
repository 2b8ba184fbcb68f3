import type { PassesSpec } from '../../shared/task/stream-task.ts';
import { flagsProbes, tracksMatches } from '../distribute/physical-plan.ts';
import type { Stage } from '../distribute/stage.ts';

export function passesSpecOf(stage: Stage): PassesSpec {
  const { join, read, leftovers: buffer } = stage;
  const matched = join.type === 'rightSemi' ? 1 : 0;
  return {
    keys: stage.keys.map(({ id }) => read.ids.findIndex((names) => names.includes(id))),
    flagsProbes: flagsProbes(join),
    ownsSource: stage.isNew,
    leftovers: tracksMatches(join) ? { buffer, matched } : undefined,
  };
}
