import type { QueryProfile } from '../profile/document.ts';
import type { Advice, AdviceKind } from './advice.ts';
import { broadcast } from './kinds/broadcast.ts';
import { fewRowGroups } from './kinds/few-row-groups.ts';
import { misestimate } from './kinds/misestimate.ts';
import { nestedLoop } from './kinds/nested-loop.ts';
import { redistribution } from './kinds/redistribution.ts';
import { skew } from './kinds/skew.ts';
import { spill } from './kinds/spill.ts';
import { tinyFiles } from './kinds/tiny-files.ts';
import { unsortedFilter } from './kinds/unsorted-filter.ts';
import { unsortedJoin } from './kinds/unsorted-join.ts';
import type { Rule } from './remedies.ts';
import { Run } from './run.ts';

const MAX_ADVICE = 20;

/** What tends to gain most comes first, and wins where two would change the same thing. */
const RULES: readonly (readonly [AdviceKind, Rule])[] = [
  ['nested_loop', nestedLoop],
  ['spill', spill],
  ['misestimate', misestimate],
  ['unsorted_filter', unsortedFilter],
  ['unsorted_join', unsortedJoin],
  ['skew', skew],
  ['redistribution', redistribution],
  ['broadcast', broadcast],
  ['few_row_groups', fewRowGroups],
  ['tiny_files', tinyFiles],
];

/** No two pieces undo each other, so all their statements can be run. */
export function advise(profile: Pick<QueryProfile, 'queryId' | 'status' | 'plans'>): Advice[] {
  if (profile.status === 'planned' || profile.status === 'running') return [];
  const advice: Advice[] = [];
  const changed = new Set<string>();
  for (const [plan, ran] of profile.plans.entries()) {
    if (ran.fault !== undefined) continue;
    const run = new Run(ran, profile.queryId, profile.status === 'success');
    for (const [kind, rule] of RULES) {
      // A load or a rewrite is itself the remedy for how its input is stored.
      if (run.onlyCopies && kind !== 'spill') continue;
      for (const step of run.stepsBySize) {
        const finding = rule(step, run);
        if (!finding || finding.fixes.some(({ subject }) => changed.has(subject))) continue;
        const { event, solution, fixes } = finding;
        for (const { subject } of fixes) changed.add(subject);
        const statements = [...new Set(fixes.map(({ sql }) => sql))];
        advice.push({ kind, plan, step: step.id, event, solution, statements });
      }
    }
  }
  return advice.slice(0, MAX_ADVICE);
}
