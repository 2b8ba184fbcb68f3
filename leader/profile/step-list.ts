import {
  originOf,
  type PhysicalPlan,
  pipedInputs,
  type Save,
  type WritesNode,
} from '../distribute/physical-plan.ts';
import type { Sink } from '../distribute/segments.ts';
import type { QueryRun } from '../schedule/query-run.ts';

export type Step = Exclude<PhysicalPlan, WritesNode> | Sink;

export interface ListedStep {
  readonly id: number;
  readonly step: Step;
  readonly inputs: number[];
  /** For an exchange whose rows another has saved. They share their input. */
  readonly repeats?: ListedStep;
}

/** The steps of a plan as people see them, numbered from the root down. */
export class StepList {
  readonly entries: ListedStep[] = [];
  private readonly firstId: number;
  private readonly ids = new Map<Step, number>();
  private readonly firstReads = new Map<Save, ListedStep>();

  constructor(
    { state, profile, context }: Pick<QueryRun, 'state' | 'profile' | 'context'>,
    firstId = 0,
  ) {
    // The leader's own sink is no part of the plan, and takes the number before the root's.
    this.firstId = context.sink === undefined ? firstId : firstId + 1;
    this.add(state.query.root);
    if (state.planner.adaptations.length === 0) return;
    // A plan that has adapted may do without rows that were saved for the one before.
    for (const save of profile.saves().reverse()) if (!this.firstReads.has(save)) this.add(save);
  }

  get nextId(): number {
    return this.firstId + this.entries.length;
  }

  /** A read stands for its save too, which has no entry of its own. */
  idOf(step: Step): number | undefined {
    const id = this.ids.get(step);
    return id ?? (step.kind === 'save' ? this.firstReads.get(originOf(step))?.id : undefined);
  }

  private add(step: PhysicalPlan | Sink): number[] {
    if (step.kind === 'writes') return step.sinks.flatMap((sink) => this.add(sink));
    // A projection that only renames columns does no work.
    if (step.kind === 'project' && step.items.every(({ expr }) => expr.kind === 'column')) {
      return this.add(step.input);
    }
    const save = saveOf(step);
    const repeats = save && this.firstReads.get(originOf(save));
    const id = this.nextId;
    const entry = { id, step, inputs: repeats?.inputs ?? [], repeats };
    this.entries.push(entry);
    if (!this.ids.has(step)) this.ids.set(step, id);
    if (repeats) return [id];
    if (save) this.firstReads.set(originOf(save), entry);
    for (const input of inputsOf(step)) entry.inputs.push(...this.add(input));
    return [id];
  }
}

export function saveOf(step: Step): Save | undefined {
  return step.kind === 'read' ? step.save : step.kind === 'save' ? step : undefined;
}

function inputsOf(step: Step): readonly (PhysicalPlan | Sink)[] {
  if (step.kind === 'save') return [originOf(step).input];
  if (step.kind === 'read') return [originOf(step.save).input];
  if (step.kind === 'write') return [step.input];
  return step.kind === 'join' ? [step.input, step.build] : pipedInputs(step);
}
