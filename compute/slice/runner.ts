import { assert } from '../../shared/errors/assert.ts';
import { runBuildStep } from '../../shared/runtime/build/build-step.ts';
import type { Morsel, SegmentResult } from './protocol.ts';

/** Work that may be paused or dropped at any yield. After 'wait', only a message resumes it. */
export type Steps = Generator<'wait' | undefined, void, void>;

/** One kind of work, as one slice does it. */
export interface Runner {
  run(morsel: Morsel, index: number): Steps;
  /** Before each of its turns: other jobs may have run since the last. */
  resume?(): void;
  /** After the last morsel, unless the job was stopped. */
  finish?(): Steps;
  result?(): SegmentResult;
  /** After a failure, in place of `result`: its counters, less the sink's. */
  counted?(): SegmentResult;
  /** Called last, whatever the outcome. */
  close?(): void;
}

export const BUILD_RUNNER: Runner = {
  run(morsel) {
    assert(morsel.kind !== 'scan' && morsel.kind !== 'saved', 'a build has only build steps');
    return runBuildStep(morsel);
  },
};
