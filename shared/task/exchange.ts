import type { Counters } from './stream-report.ts';
import type { BufferId } from './stream-task.ts';

/** What a peer or the leader pulls from a node's exchange port. */
export type FetchRequest =
  | {
      readonly kind: 'buffer';
      readonly query: string;
      readonly buffer: BufferId;
      /** A half-open run of buckets; every row if absent. */
      readonly buckets?: readonly [number, number];
      /** Every column if absent. */
      readonly columns?: readonly number[];
    }
  /** The output of a `return` sink. The request may arrive before its stream does. */
  | {
      readonly kind: 'return';
      readonly query: string;
      readonly stream: number;
      readonly channel: number;
    };

export const MESSAGE_BYTES = 1 << 20;

/** Names rows that no one morsel gave, such as a slice's totals. A rerun may give others. */
export const NO_MORSEL = '';

export interface ExchangeMessage {
  /** One batch in Arrow IPC, of about a megabyte at most unless one row is larger. */
  readonly batch: Uint8Array;
  /** For a `buffer`, what else the reader needs to know of these rows. */
  readonly outline?: Uint8Array;
  /**
   * For an unsorted `return`, the one morsel that these rows came from. A rerun gives each morsel
   * the same name and its rows the same order, so the leader can drop what it has passed on.
   */
  readonly morsel: string;
  /** What the sender has counted since its last message. */
  readonly sent: Counters;
}

/** Within HTTP/2's first window, so that these rows never hold up the control stream. */
export const FIRST_ROWS_BYTES = 48 << 10;

/** The first output of a `return` sink comes unasked, on the control stream: most results are small. */
export interface FirstRows {
  readonly messages: readonly ExchangeMessage[];
  /** No more will come this way, and the rest must be fetched. */
  readonly hasMore?: boolean;
}

/** Pulls with back-pressure. A lost peer throws `connectionFailure`; nothing ends short. */
export type Fetch = (
  address: string,
  request: FetchRequest,
  signal: AbortSignal,
) => AsyncIterable<ExchangeMessage>;
