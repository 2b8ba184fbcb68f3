import { type Distribution, distribute } from '../distribute/distribute.ts';
import type { Finished } from '../distribute/observed.ts';
import { originOf, type Save } from '../distribute/physical-plan.ts';
import { stepsUnder } from '../distribute/streams.ts';
import { Estimator } from '../optimize/estimate.ts';
import { reoptimize } from '../optimize/reoptimize.ts';
import type { Ids, Query } from '../plan/plan.ts';
import { remembered } from '../plan/remembered.ts';
import type { Write } from '../plan/write.ts';
import { describeChanges, nameOfPlan } from './changes.ts';
import { dropEmpty } from './drop-empty.ts';
import { finishedOf, rowsOf } from './observe.ts';
import { type Remaining, type ReportsOf, remainingPlan } from './remaining-plan.ts';
import { type Replan, replanOnce } from './replans.ts';
import { EAGER_THRESHOLDS, Surprises, THRESHOLDS } from './surprises.ts';

/** Two plans of the same cost could otherwise take turns for ever, each saving the rows anew. */
const MAX_ADAPTATIONS = 32;

export interface AdaptOptions {
  /** The optimiser's rules that are switched off. */
  readonly disabledRules: ReadonlySet<string>;
  /** The most that the query may hold on a node. */
  readonly memoryBytes: number;
}

interface PlannerSetting {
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

interface Adaptation {
  readonly afterStream: number;
  readonly reasons: readonly string[];
  readonly changes: readonly string[];
}

const firstPlanOf = remembered(
  (work: Query | Write, { nodeCount, ids, maySkip }: PlannerSetting) => ({
    distribution: distribute(work, nodeCount, ids, maySkip),
    lastId: ids.last,
  }),
  ({ nodeCount, maySkip }) => `${nodeCount} ${maySkip}`,
);

/** Distributes a query, and does so again for what is left of it when a stream has a surprise. */
export class Planner {
  readonly adaptations: Adaptation[] = [];
  private distribution: Distribution;
  private finished: ReadonlyMap<number, Finished> = new Map();
  /** The saves that a new plan has been made for, and whether one has for a spill. */
  private readonly heard = new Set<Save | 'spill'>();
  private readonly thresholds =
    process.env.SHOAL_ADAPT_EAGERLY === '1' ? EAGER_THRESHOLDS : THRESHOLDS;
  private readonly surprises = new Surprises(this.thresholds);

  constructor(
    private readonly work: Query | Write,
    private readonly setting: PlannerSetting,
  ) {
    const { distribution, lastId } = firstPlanOf(work, setting);
    this.distribution = distribution;
    setting.ids.skipTo(lastId);
  }

  get current(): Distribution {
    return this.distribution;
  }

  /** Tells whether the current plan has been replaced. */
  adapt(progress: Progress): boolean {
    const { adapt, ids } = this.setting;
    if (!adapt || this.adaptations.length >= MAX_ADAPTATIONS) return false;
    const news = this.newlyFinished(progress);
    const reasons = this.reasonsIn(news, progress);
    if (reasons.length === 0) return false;
    // A reason that cannot be acted on yet is raised again after the next stream.
    if (!this.isWorthPlanning(progress)) return false;
    const settings = [adapt, this.maxBuildBytes(progress)];
    const replan = replanOnce({ ...progress, from: this.distribution, ids, settings }, () =>
      this.replan(adapt, progress),
    );
    if (!replan) return false;
    for (const { save } of news) this.heard.add(save);
    if (progress.hasSpilled) this.heard.add('spill');

    const { next, finished, changes } = replan;
    if (changes.length === 0) {
      for (const each of news) this.surprises.dismiss(each);
      return false;
    }
    this.adaptations.push({ afterStream: progress.streamsRun - 1, reasons, changes });
    this.distribution = next;
    this.finished = finished;
    this.surprises.forget();
    return true;
  }

  private newlyFinished({ stillRead, reportsOf }: Progress): Finished[] {
    return [...stillRead].flatMap((save) => {
      const checkpoint = this.distribution.checkpoints.find((each) => each.save === save);
      const reports = reportsOf(save);
      return checkpoint && reports && !this.heard.has(save) ? finishedOf(checkpoint, reports) : [];
    });
  }

  private reasonsIn(news: readonly Finished[], progress: Progress): string[] {
    const {
      distribution,
      setting: { nodeCount },
    } = this;
    const situation = { distribution, nodeCount, maxBuildBytes: this.maxBuildBytes(progress) };
    const reasons = news.flatMap((finished) => {
      const { plan, holds, save } = finished;
      const saved = plan.kind === 'share' && holds === 'share' ? plan.definition : plan;
      return this.surprises
        .in(finished, situation)
        .map(
          (surprise) => `#${save.buffer}, from ${nameOfPlan(saved, this.finished)}, ${surprise}`,
        );
    });
    if (progress.hasSpilled && !this.heard.has('spill')) reasons.push('the query has spilled');
    return reasons;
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

  /** Undefined if no new plan could take up the work that has been done. */
  private replan(adapt: AdaptOptions, progress: Progress): Replan | undefined {
    const { distribution, setting } = this;
    const remaining = remainingPlan(distribution, this.finished, progress.reportsOf, setting.ids);
    if (!accountsFor(progress.stillRead, remaining)) return undefined;
    const { plan, finished } = remaining;
    const next = this.distributeRest(remaining, adapt, progress);
    return { next, finished, changes: describeChanges(distribution, plan, next, finished) };
  }

  private distributeRest(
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
  const leaves = new Set([...finished.values()].map(({ save }) => originOf(save)));
  return [...stillRead].every((save) => leaves.has(save) || save.everywhere);
}
