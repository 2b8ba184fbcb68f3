import type { JoinKind } from '../../plan/plan.ts';
import type { ProbeStep } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { tableColumns, tableOf } from '../structures/join-table.ts';
import { asRows, materialize } from '../tuples/materialize.ts';
import { type BatchRow, type Columns, type Frame, type Rows, rowAt } from '../tuples/rows.ts';
import { Survivors } from '../tuples/survivors.ts';
import { storeValue, type VectorRef } from '../values/storage.ts';
import { booleanValue } from '../values/value.ts';
import type { StepContext } from './operator.ts';

interface Behaviour {
  /** Output each matching pair; or the first only; or none, stopping at the first; or go on. */
  readonly onMatch: 'emit' | 'emitOnce' | 'stop' | 'nothing';
  /** When a row is output after its chain, beside the table's NULL row. */
  readonly afterChain: 'never' | 'unmatched' | 'always';
  /** The table's rows are output by a later segment, according to these flags. */
  readonly flagsTable?: true;
}

const BEHAVIOURS: Readonly<Record<JoinKind, Behaviour>> = {
  inner: { onMatch: 'emit', afterChain: 'never' },
  left: { onMatch: 'emit', afterChain: 'unmatched' },
  single: { onMatch: 'emit', afterChain: 'unmatched' },
  right: { onMatch: 'emit', afterChain: 'never', flagsTable: true },
  full: { onMatch: 'emit', afterChain: 'unmatched', flagsTable: true },
  semi: { onMatch: 'emitOnce', afterChain: 'never' },
  anti: { onMatch: 'stop', afterChain: 'unmatched' },
  mark: { onMatch: 'stop', afterChain: 'always' },
  rightSemi: { onMatch: 'nothing', afterChain: 'never', flagsTable: true },
  rightAnti: { onMatch: 'nothing', afterChain: 'never', flagsTable: true },
};

/** What a join's kernels share: a batch's keys, its rows beside the table's, and the output. */
export class Pairing {
  readonly behaviour: Behaviour;
  readonly stopsAtFirst: boolean;
  readonly keys: Rows;
  readonly output: Columns;
  private readonly tableFrame: Frame = { kind: 'run' };
  private readonly paired: Columns;
  private readonly survivors: Survivors;
  private readonly marks: VectorRef | undefined;

  constructor(
    readonly step: ProbeStep,
    readonly input: Rows,
    { driver, isNeeded }: StepContext,
  ) {
    this.behaviour = BEHAVIOURS[step.type];
    this.stopsAtFirst = this.behaviour.onMatch === 'emitOnce' || this.behaviour.onMatch === 'stop';
    const keyTerms = step.keys.map((key) => key.probe);
    this.keys = asRows(input, materialize(driver, input, keyTerms));
    this.paired = new Map([...input.columns, ...tableColumns(step, this.tableFrame)]);
    this.survivors = new Survivors(driver, this.paired, isNeeded);
    const output = new Map(this.survivors.columns);
    if (step.mark !== undefined) {
      this.marks = driver.scratch({ class: 'int8', nullable: false });
      output.set(step.mark, { ...this.marks, frame: { kind: 'run' } });
    }
    this.output = output;
  }

  pairAt(code: Kernel, position: Code, match: Code): BatchRow {
    return rowAt(code, this.paired, position, new Map([[this.tableFrame, match]]));
  }

  /** The caller counts the pair, or lets the next overwrite it. */
  put(pair: BatchRow, position: Code, found: Code): void {
    this.survivors.put(pair, position);
    if (this.marks) storeValue(pair.code, this.marks, position, booleanValue(found));
  }

  flagOf(code: Kernel, tableRow: Code): Code {
    return js`${code.parameter('matched', js`${tableOf(this.step)}.matched`)}[${tableRow}]`;
  }
}
