import type { Condition } from '../errors/shoal-error.ts';

/** A record that a load could not take. */
export interface BadRecord {
  /** Where it starts in its file's text. */
  readonly at: number;
  /** The field at fault, if one is. It may be one that the record lacks, or has too many. */
  readonly field?: number;
  readonly value?: string;
  readonly condition: Condition;
  readonly message: string;
  /** The file cannot be read beyond it. */
  readonly isFatal?: boolean;
}

export interface BadRow extends BadRecord {
  readonly path: string;
}
