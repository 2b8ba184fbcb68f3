import { type Distribution, distribute } from '../distribute/distribute.ts';
import type { Finished } from '../distribute/observed.ts';
import type { Save } from '../distribute/physical-plan.ts';
import { stepsUnder } from '../distribute/streams.ts';
import { Estimator } from '../optimize/estimate.ts';
import { reoptimize } from '../optimize/reoptimize.ts';
import type { Ids, Query } from '../plan/plan.ts';
import type { Write } from '../plan/write.ts';
import { describeChanges, nameOfPlan } from './changes.ts';
import { dropEmpty } from './drop-empty.ts';
import { finishedOf, rowsOf } from './observe.ts';
import { type Remaining, type ReportsOf, remainingPlan } from './remaining-plan.ts';
import { EAGER_THRESHOLDS, surprisesIn, THRESHOLDS } from './surprises.ts';

/** Two plans of the same cost could otherwise take turns for ever, each saving the rows anew. */
const MAX_ADAPTATIONS = 32;

export interface AdaptOptions {
  /** The optimiser's rules that are switched off. */
  readonly disabledRules: ReadonlySet<string>;
  /** The most that the query may hold on a node. */
  readonly memoryBytes: number;
}

export interface PlannerSetting {
  readonly nodeCount: number;
  readonly ids: Ids;
  readonly maySkip: boolean;
  /** The memory of the smallest node. */
  readonly nodeBytes: number;
  /** Without it, the first plan stands. */
  readonly adapt?: AdaptOptions;
}

/** How far a query has come, between two streams. */
export interface Progress {
  readonly streamsRun: number;
  /** The complete saves that the plan has yet to read. */
  readonly stillRead: ReadonlySet<Save>;
  readonly reportsOf: ReportsOf;
  readonly hasSpilled: boolean;
}

export interface Adaptation {
  readonly afterStream: number;
  readonly reasons: readonly string[];
  readonly changes: readonly string[];
}

/** Distributes a query, and does so again for what is left of it when a stream has a surprise. */
export class Planner {
  readonly adaptations: Adaptation[] = [];
  private distribution: Distribution;
  private finished: ReadonlyMap<number, Finished> = new Map();
  /** The saves that have had their say, and whether a spill has. */
  private readonly heard = new Set<Save | 'spill'>();
  private readonly thresholds =
    process.env.SHOAL_ADAPT_EAGERLY === '1' ? EAGER_THRESHOLDS : THRESHOLDS;

  constructor(
    private readonly work: Query | Write,
    private readonly setting: PlannerSetting,
  ) {
    this.distribution = distribute(work, setting.nodeCount, setting.ids, setting.maySkip);
  }

  get current(): Distribution {
    return this.distribution;
  }

  /** Tells whether the current plan has been replaced. */
  adapt(progress: Progress): boolean {
    const { adapt, ids } = this.setting;
    if (!adapt || this.adaptations.length >= MAX_ADAPTATIONS) return false;
    const reasons = this.reasonsIn(progress);
    const remaining =
      reasons.length > 0 && this.isWorthPlanning(progress)
        ? remainingPlan(this.distribution, this.finished, progress.reportsOf, ids)
        : undefined;
    // A reason that cannot be acted on yet is heard again after the next stream.
    if (reasons.length > 0 && !(remaining && accountsFor(progress.stillRead, remaining)))
      return false;
    for (const save of progress.stillRead) this.heard.add(save);
    if (progress.hasSpilled) this.heard.add('spill');
    if (!remaining) return false;

    const next = this.replan(remaining, adapt, progress);
    const changes = describeChanges(this.distribution, remaining.plan, next, remaining.finished);
    if (changes.length === 0) return false;
    this.adaptations.push({ afterStream: progress.streamsRun - 1, reasons, changes });
    this.distribution = next;
    this.finished = remaining.finished;
    return true;
  }

  private reasonsIn(progress: Progress): string[] {
    const { distribution, thresholds, heard } = this;
    const { nodeCount } = this.setting;
    const setting = {
      distribution,
      nodeCount,
      thresholds,
      maxBuildBytes: this.maxBuildBytes(progress),
    };
    const reasons = [...progress.stillRead].flatMap((save) => {
      const checkpoint = distribution.checkpoints.find((each) => each.save === save);
      const reports = progress.reportsOf(save);
      if (heard.has(save) || !checkpoint || !reports) return [];
      const { plan, holds } = checkpoint;
      const saved = plan.kind === 'share' && holds === 'share' ? plan.definition : plan;
      return surprisesIn(finishedOf(checkpoint, reports), setting).map(
        (surprise) => `#${save.buffer}, from ${nameOfPlan(saved, this.finished)}, ${surprise}`,
      );
    });
    return progress.hasSpilled && !heard.has('spill')
      ? [...reasons, 'the query has spilled']
      : reasons;
  }

  private maxBuildBytes({ hasSpilled }: Progress): number {
    const { buildShare, buildShareAfterSpill } = this.thresholds;
    const { nodeBytes, adapt } = this.setting;
    const bytes = Math.min(nodeBytes, adapt?.memoryBytes ?? Infinity);
    return bytes * (hasSpilled ? buildShareAfterSpill : buildShare);
  }

  /** A recursion fills its saves again in each round, so a plan keeps its shape until that is over. */
  private isWorthPlanning({ reportsOf, stillRead }: Progress): boolean {
    const steps = stepsUnder(this.distribution.root, (save) => reportsOf(save) !== undefined);
    const savedRows = [...stillRead].map((save) => rowsOf(reportsOf(save) ?? []));
    return (
      steps.some(({ kind }) => kind === 'join') &&
      !steps.some(({ kind }) => kind === 'recursive') &&
      [...savedRows, ...steps.map(({ rows }) => rows)].some(
        (rows) => rows >= this.thresholds.minWorkRows,
      )
    );
  }

  private replan(
    remaining: Remaining,
    { disabledRules }: AdaptOptions,
    progress: Progress,
  ): Distribution {
    const { work } = this;
    const { nodeCount, ids, maySkip } = this.setting;
    const { finished, estimates } = remaining;
    const { output, publishedKeys } = this.distribution;
    const left = dropEmpty(remaining.plan, finished);
    const plan = reoptimize(
      { plan: left, output },
      new Estimator(left, estimates),
      ids,
      disabledRules,
    );
    const query = { plan, output };
    const { minHotRows } = this.thresholds;
    return distribute('targets' in work ? { ...work, query } : query, nodeCount, ids, maySkip, {
      estimator: new Estimator(plan, estimates),
      observed: {
        finished,
        publishedKeys,
        minHotRows,
        maxBuildBytes: this.maxBuildBytes(progress),
      },
    });
  }
}

/**
 * Whether a new plan could take up all the work that has been done. Some saves have no leaf, such as
 * those that order a write's rows; their inputs are gone, so the old plan must read them.
 */
function accountsFor(stillRead: ReadonlySet<Save>, { finished }: Remaining): boolean {
  const leaves = new Set([...finished.values()].map(({ save }) => save));
  return [...stillRead].every((save) => leaves.has(save) || save.everywhere);
}
