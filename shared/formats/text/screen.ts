import type { BadRecord } from '../../task/bad-row.ts';
import { type Fault, FaultError } from './fault.ts';

/** Makes a scan a load, which leaves out bad records and reports them, rather than fail. */
export interface Screening {
  /** With one more than this, the load is lost, and the scan gives up. */
  readonly maxErrors: number;
  /** The byte to put in the place of each that is not UTF-8. */
  readonly replacement?: number;
}

const MAX_VALUE_LENGTH = 1024;

export function badRecord(at: number, { field, value, condition, message }: Fault): BadRecord {
  return { at, field, value: value?.slice(0, MAX_VALUE_LENGTH).toWellFormed(), condition, message };
}

/** Collects the bad records of one part of a file: first the malformed, then column by column. */
export class Screen {
  /** By row, where its record starts. */
  readonly starts: number[] = [];
  mayHaveBadBytes = false;
  private readonly records = new Map<number, BadRecord>();
  private field: number | undefined;
  /** How many more this pass over the rows may note. Later ones cannot be among the first. */
  private room: number;

  constructor(private readonly maxErrors: number) {
    this.room = maxErrors + 1;
  }

  get hasRoom(): boolean {
    return this.room > 0;
  }

  beginPass(field: number): void {
    this.field = field;
    this.room = this.maxErrors + 1;
  }

  refuseRecord(at: number, fault: Fault): void {
    if (this.room-- <= 0 || this.records.has(at)) return;
    this.records.set(at, badRecord(at, { field: this.field, ...fault }));
  }

  refuse(row: number, fault: Fault): void {
    this.refuseRecord(this.starts[row], fault);
  }

  /** Null if the value is bad. */
  attempt<Value>(row: number, read: () => Value): Value | null {
    if (!this.hasRoom) return null;
    try {
      return read();
    } catch (error) {
      if (!(error instanceof FaultError)) throw error;
      this.refuse(row, error.fault);
      return null;
    }
  }

  /** The first ones, in order. */
  badRecords(): BadRecord[] {
    return [...this.records.values()].sort((a, b) => a.at - b.at).slice(0, this.maxErrors + 1);
  }

  /** Undefined if all are good. */
  goodRows(rows: number): Int32Array | undefined {
    const { records, starts } = this;
    if (records.size === 0) return undefined;
    const all = Int32Array.from({ length: records.size > this.maxErrors ? 0 : rows }, (_, k) => k);
    return all.filter((row) => !records.has(starts[row]));
  }
}
