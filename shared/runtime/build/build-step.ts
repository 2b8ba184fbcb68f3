import { zero } from '../../memory/copy-bytes.ts';
import { type ClusterStep, clusterRows } from './cluster-rows.ts';
import { type CodeStep, codeText } from './code-text.ts';
import { type FilterStep, setKeyBits } from './key-filter.ts';
import { type LinkStep, linkRows } from './link-rows.ts';
import { type LoadStep, loadRows } from './load-rows.ts';

/** A piece of the work of building a join table or a key filter. Plain data: any thread can do it. */
export type BuildStep =
  | { readonly kind: 'clear'; readonly words: Int32Array }
  | LoadStep
  | ClusterStep
  | LinkStep
  | CodeStep
  | FilterStep
  | { readonly kind: 'sequence'; readonly steps: readonly BuildStep[] };

/** A structure whose memory is laid out, and the work that will fill it. */
export interface Build<T> {
  /** Phases run in order. The steps of one write to different places, so they need no atomics. */
  readonly phases: readonly (readonly BuildStep[])[];
  /** The work, as a number of rows that would take as long. */
  readonly cost: number;
  /** Call once every phase is done. */
  result(): T;
}

/** Yields wherever its caller may pause or drop it. */
export function* runBuildStep(step: BuildStep): Generator<undefined, void, void> {
  switch (step.kind) {
    case 'clear':
      zero(step.words);
      return;
    case 'load':
      return loadRows(step);
    case 'cluster':
      return yield* clusterRows(step);
    case 'link':
      return yield* linkRows(step);
    case 'code':
      return yield* codeText(step);
    case 'filter':
      return yield* setKeyBits(step);
    case 'sequence':
      for (const each of step.steps) {
        yield* runBuildStep(each);
        yield;
      }
  }
}

/** Does all the work on this thread. */
export function buildNow<T>(build: Build<T>): T {
  for (const step of build.phases.flat()) Array.from(runBuildStep(step));
  return build.result();
}
