import { defined } from '../../shared/errors/assert.ts';
import {
  type DistributedQuery,
  originOf,
  type PhysicalPlan,
  pipedInputs,
  type Save,
  savesOf,
} from './physical-plan.ts';
import { streamsRows } from './segments.ts';

/** What runs next: saves that the nodes can all fill at once, or one plan that ends on the leader. */
export type Stream =
  | { readonly kind: 'saves'; readonly saves: readonly Save[] }
  | { readonly kind: 'upload'; readonly save: Save }
  /** Its nodes first fill these saves. */
  | { readonly kind: 'result'; readonly saves: readonly Save[] };

export interface NextStream {
  readonly stream: Stream;
  /** The completed saves that this stream or a later one reads. */
  readonly stillRead: ReadonlySet<Save>;
}

type Remainder = Pick<DistributedQuery, 'root' | 'publishedKeys'>;

/**
 * Cuts the next stream from what remains of a plan, in which completed saves are leaves. No node
 * waits for another's brief saves, and no plan adapts to them. A stream of nothing else therefore
 * takes in the one after it, which spares a round trip.
 */
export function nextStream(query: Remainder, isComplete: (save: Save) => boolean): NextStream {
  const first = readyStream(query, isComplete);
  const brief = first.stream.kind === 'saves' ? first.stream.saves : [];
  if (brief.length === 0 || !brief.every(({ isBrief }) => isBrief)) return first;
  const { stream } = nextStream(query, (save) => isComplete(save) || brief.includes(save));
  if (stream.kind === 'upload' || (stream.kind === 'result' && !endsAtOnce(query.root)))
    return first;
  return { ...first, stream: { ...stream, saves: [...brief, ...stream.saves] } };
}

/** Whether one gather has all the rows before it gives any. Its stream can then always run again. */
function endsAtOnce(plan: PhysicalPlan): boolean {
  if (plan.kind === 'gather') return !streamsRows(plan);
  return 'input' in plan && endsAtOnce(plan.input);
}

/** Of all that reads only complete saves. */
export function readyStream(query: Remainder, isComplete: (save: Save) => boolean): NextStream {
  const stillRead = new Set<Save>();
  const seen = new Set<Save>();
  const ready: Save[] = [];

  function canRun(plan: PhysicalPlan): boolean {
    const inputs = blockingInputs(plan, query.publishedKeys);
    for (const save of inputs) {
      if (isComplete(save)) stillRead.add(save);
      else if (!seen.has(save)) {
        seen.add(save);
        if (canRun(save.input)) ready.push(save);
      }
    }
    return inputs.every(isComplete);
  }

  if (canRun(query.root)) return { stream: { kind: 'result', saves: [] }, stillRead };
  const upload = ready.find((save) => save.input.site === 'leader');
  return {
    stream: upload ? { kind: 'upload', save: upload } : { kind: 'saves', saves: ready },
    stillRead,
  };
}

/** The saves that must be complete before a plan can start, those behind its key filters too. */
export function blockingInputs(
  plan: PhysicalPlan,
  keys: DistributedQuery['publishedKeys'],
): Save[] {
  if (plan.kind === 'recursive') return [...blockingInputs(plan.anchor, keys), ...plan.constant];
  const published = (plan.kind === 'filter' ? plan.conjuncts : []).flatMap((conjunct) =>
    conjunct.kind === 'keyFilter'
      ? defined(keys.get(conjunct.filter), 'join behind a key filter').save
      : [],
  );
  const below = pipedInputs(plan).flatMap((input) => blockingInputs(input, keys));
  return [...savesOf(plan), ...published, ...below].map(originOf);
}

/** A plan's steps, and once those behind each of its saves that is not complete. */
export function stepsUnder(
  root: PhysicalPlan,
  isComplete: (save: Save) => boolean,
): PhysicalPlan[] {
  const steps = [root];
  const seen = new Set<Save>();
  for (const step of steps) {
    steps.push(...pipedInputs(step));
    for (const save of savesOf(step).map(originOf)) {
      if (!seen.has(save) && !isComplete(save)) steps.push(save.input);
      seen.add(save);
    }
  }
  return steps;
}
