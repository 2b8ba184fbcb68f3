import { createHash } from 'node:crypto';
import type { DistributedQuery } from '../distribute/physical-plan.ts';
import { namesIn } from '../explain/column-names.ts';
import { describeStep } from '../explain/describe-step.ts';
import type { QueryRun } from '../schedule/query-run.ts';
import { keptLine, MAX_STEPS, withoutStrings } from './bounds.ts';
import type { StepProfile } from './document.ts';
import { stepFacts } from './step-facts.ts';
import { type ListedStep, StepList } from './step-list.ts';

export interface StepOutline {
  readonly entry: ListedStep;
  readonly head: Pick<StepProfile, 'kind' | 'label' | 'details' | 'site' | 'estimatedRows'>;
  readonly facts: ReturnType<typeof stepFacts>;
}

/** All that a profile says of a plan but what a run of it counted. */
export interface Outline {
  readonly list: StepList;
  /** The first of the list's. */
  readonly steps: readonly StepOutline[];
  readonly key: string;
}

/** It is most of a profile's cost, and a cached plan has the same in every run. */
const outlines = new WeakMap<DistributedQuery, Outline>();

export function outlineOf(run: QueryRun, firstId: number): Outline {
  const { query, planner } = run.state;
  // Until a plan is admitted, its scans may lack their statistics.
  const isLasting = firstId === 0 && planner.adaptations.length === 0 && run.memory !== undefined;
  const known = isLasting ? outlines.get(query) : undefined;
  if (known) return known;
  const list = new StepList(run, firstId);
  const steps = describe(list.entries.slice(0, MAX_STEPS), list, run, keptLine);
  const outline = { list, steps, key: hashOf(steps.map(withoutLiterals)) };
  if (isLasting) outlines.set(query, outline);
  return outline;
}

/** For text that nobody keeps: every step, and every line whole. */
export function wholeOutline(run: QueryRun): StepOutline[] {
  const list = new StepList(run);
  return describe(list.entries, list, run, (line) => line);
}

export function hashOf(lines: readonly string[]): string {
  return createHash('sha1').update(lines.join('\n')).digest('hex').slice(0, 16);
}

function describe(
  entries: readonly ListedStep[],
  list: StepList,
  run: QueryRun,
  keep: (line: string) => string,
): StepOutline[] {
  const nameOf = namesIn(run.work);
  return entries.map((entry) => {
    const { step } = entry;
    const { title, details } = describeStep(step, nameOf);
    const head: StepOutline['head'] = {
      kind: step.kind === 'read' || step.kind === 'save' ? 'exchange' : step.kind,
      label: keep(title),
      details: details.map(keep),
      site: 'site' in step ? step.site : 'nodes',
      estimatedRows: 'rows' in step ? Math.round(step.rows) : undefined,
    };
    return { entry, head, facts: stepFacts(entry, { list, run, nameOf }) };
  });
}

/** The digits in the name of a table or a file are no literal. */
function withoutLiterals({ head: { kind, label, details } }: StepOutline): string {
  const masked = (text: string) => withoutStrings(text).replace(/-?\b\d[\d.]*/g, '?');
  return [kind === 'scan' ? label : masked(label), ...details.map(masked)].join();
}
