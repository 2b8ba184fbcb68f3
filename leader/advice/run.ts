import type { PlanProfile, ScanFacts, StepKind, StepProfile } from '../profile/document.ts';

export type ScanStep = StepProfile & { readonly scan: ScanFacts };

const COPYING: ReadonlySet<StepKind> = new Set(['scan', 'project', 'exchange', 'write']);

export function isScan(step: StepProfile | undefined): step is ScanStep {
  return step?.scan !== undefined;
}

/** One run of a plan, with the ways between its steps. A very large plan lacks some of them. */
export class Run {
  readonly nodes: number;
  readonly onlyCopies: boolean;
  /** The largest first. */
  readonly stepsBySize: readonly StepProfile[];
  private readonly byId = new Map<number, StepProfile>();
  private readonly readers = new Map<number, StepProfile>();
  private readonly repeated = new Set<number | undefined>();

  constructor(
    readonly plan: PlanProfile,
    readonly queryId: number,
    readonly succeeded: boolean,
  ) {
    const { nodes, steps } = plan;
    this.nodes = nodes.length;
    this.onlyCopies = steps.every(({ kind }) => COPYING.has(kind));
    const size = ({ actualRows = 0, exchange }: StepProfile) => exchange?.rows ?? actualRows;
    this.stepsBySize = steps.toSorted((a, b) => size(b) - size(a));
    for (const step of steps) {
      this.byId.set(step.id, step);
      for (const input of step.inputs) this.readers.set(input, step);
      this.repeated.add(step.exchange?.repeats);
    }
  }

  step(id: number | undefined): StepProfile | undefined {
    return id === undefined ? undefined : this.byId.get(id);
  }

  /** The steps that its rows pass on their way to the root, nearest first. */
  above(step: StepProfile): StepProfile[] {
    const path: StepProfile[] = [];
    for (let at = this.readers.get(step.id); at; at = this.readers.get(at.id)) path.push(at);
    return path;
  }

  /** Whether it is an exchange whose saved rows several steps read. */
  isShared({ id, exchange }: StepProfile): boolean {
    return exchange?.repeats !== undefined || this.repeated.has(id);
  }
}
