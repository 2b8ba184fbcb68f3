import type { Allocator } from '../../shared/memory/allocator.ts';
import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { FileGroup } from '../../shared/task/write-spec.ts';
import type { Selection, Vector } from '../../shared/vectors/vector.ts';
import type { Spill } from '../spill/spill-space.ts';
import type { JobControl } from './job-control.ts';
import type { Progress, SinkResult } from './protocol.ts';
import type { Steps } from './runner.ts';

/** Where one slice puts the output of a segment. */
export interface Sink {
  startMorsel?(name: string): void;
  append(selection: Selection): void;
  /** After each `append`: any long work that it has made due. */
  drain?(): Steps;
  endMorsel?(): void;
  /** Around a morsel that holds all the rows of one group of files. */
  startGroup?(group: FileGroup): void;
  endGroup?(): Steps;
  /** Of a full Top-N: the first key of its last row, as a vector of one. */
  bound?(): Vector | undefined;
  finish?(): Steps;
  result(): SinkResult;
}

export interface SinkContext {
  /** For what outlasts the segment. */
  readonly memory: Allocator;
  readonly scratch: Allocator;
  readonly budget: MemoryBudget;
  /** How many slices share the work, and the budget. */
  readonly slices: number;
  /** For files that last as long as `memory`, and as `scratch`. */
  readonly spill: Spill;
  readonly scratchSpill: Spill;
  readonly control: JobControl;
  readonly report: (progress: Progress) => void;
}
