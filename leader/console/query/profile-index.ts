import type { QueryProfile, SegmentProfile, StepProfile } from '../../profile/document.ts';
import { segmentFigures } from '../../profile/figures.ts';

/** An estimate that is out by this factor is marked, unless both figures are small. */
const FAR_OUT = { factor: 10, rows: 1000 };

export interface Segment extends SegmentProfile {
  /** Its place among those of all the statement's plans. */
  readonly at: number;
  readonly name: string;
  /** Of the time that slices spent on the statement. */
  readonly share: number;
}

/** A profile's steps and segments, across its plans. */
export class ProfileIndex {
  readonly steps: ReadonlyMap<number, StepProfile>;
  readonly segmentsByPlan: readonly (readonly Segment[])[];
  readonly segments: readonly Segment[];
  readonly busiestFirst: readonly Segment[];

  constructor(readonly profile: QueryProfile) {
    const { plans } = profile;
    const all = plans.flatMap(({ segments }) => segments);
    this.steps = new Map(plans.flatMap(({ steps }) => steps.map((step) => [step.id, step])));
    this.segmentsByPlan = plans.map(({ segments }, plan) =>
      segments.map((segment) => ({
        ...segment,
        at: all.indexOf(segment),
        name: `Segment ${segment.id}${plans.length > 1 ? ` of plan ${plan}` : ''}`,
        share: segmentFigures(segment, profile).share,
      })),
    );
    this.segments = this.segmentsByPlan.flat();
    this.busiestFirst = this.segments.toSorted((a, b) => b.activeMs - a.activeMs);
  }

  /** The busiest first. A step that saves rows is in the segment that reads them too. */
  segmentsOf(step: number): Segment[] {
    return this.busiestFirst.filter(({ steps }) => steps.includes(step));
  }

  isFarOut(step: StepProfile): boolean {
    const { kind, estimatedRows, actualRows } = step;
    if (estimatedRows === undefined || actualRows === undefined) return false;
    // An estimate counts neither on skipping nor on the filters that joins push down.
    if (actualRows < estimatedRows && (kind === 'scan' || this.isThinned(step))) return false;
    const [less, more] = [Math.min(estimatedRows, actualRows), Math.max(estimatedRows, actualRows)];
    return more >= FAR_OUT.rows && more >= less * FAR_OUT.factor;
  }

  /** Whether a join's filter dropped rows on the way that leads up to the step. */
  private isThinned({ counters, inputs }: StepProfile): boolean {
    const below = this.steps.get(inputs[0]);
    return (
      Boolean(counters.RowsPushedCondFiltered) || (below !== undefined && this.isThinned(below))
    );
  }

  adviceOn(step: number) {
    return this.profile.advice.filter((advice) => advice.step === step);
  }
}
