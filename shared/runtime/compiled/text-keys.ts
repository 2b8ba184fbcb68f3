import type { Allocator } from '../../memory/allocator.ts';
import { compareTexts, hashTexts, type Texts } from '../../vectors/spans.ts';
import { BATCH_ROWS } from '../../vectors/vector.ts';
import { NO_BYTES, type TextColumn } from './columns.ts';
import type { GroupTable } from './group-table.ts';

// These keep nothing between calls.
const rowSpans = new Int32Array(2 * BATCH_ROWS);
const groupSpans = new Int32Array(2 * BATCH_ROWS);
const differ = new Uint8Array(BATCH_ROWS);
const isMistaken = new Uint8Array(BATCH_ROWS);
const founders = new Int32Array(BATCH_ROWS);
const joiners = new Int32Array(BATCH_ROWS);
const joined = new Int32Array(BATCH_ROWS);

/** One text key of the rows that are being looked up. Compiled code fills in the spans. */
export class TextKey implements Texts {
  bytes: Uint8Array = NO_BYTES;
  readonly spans: Int32Array;
  readonly hashes: Int32Array;

  /** `column` has the key of each group. */
  constructor(
    private readonly column: TextColumn,
    memory: Allocator,
  ) {
    this.spans = memory.allocate(Int32Array, 2 * BATCH_ROWS);
    this.hashes = memory.allocate(Int32Array, BATCH_ROWS);
  }

  hash(bytes: Uint8Array, count: number): void {
    this.bytes = bytes;
    hashTexts(this, count, this.hashes);
  }

  storeFounders(firstGroup: number, count: number): void {
    const { bytes, spans } = this;
    for (let k = 0; k < count; k++) {
      rowSpans[2 * k] = spans[2 * founders[k]];
      rowSpans[2 * k + 1] = spans[2 * founders[k] + 1];
    }
    this.column.putAll(firstGroup, { bytes, spans: rowSpans }, count);
  }

  checkJoiners(count: number): void {
    const { bytes, spans, column } = this;
    const { offsets } = column;
    for (let k = 0; k < count; k++) {
      const start = spans[2 * joiners[k]];
      const length = spans[2 * joiners[k] + 1] - start;
      const groupStart = offsets[joined[k]];
      const isAsLong = +(offsets[joined[k] + 1] - groupStart === length);
      isMistaken[k] |= isAsLong ^ 1;
      rowSpans[2 * k] = start;
      rowSpans[2 * k + 1] = start + (length & -isAsLong);
      groupSpans[2 * k] = groupStart;
      groupSpans[2 * k + 1] = groupStart + (length & -isAsLong);
    }
    const ofGroups = { bytes: column.bytes, spans: groupSpans };
    compareTexts({ bytes, spans: rowSpans }, ofGroups, count, differ);
    for (let k = 0; k < count; k++) isMistaken[k] |= differ[k];
  }
}

/**
 * Compiled code takes rows of the same hash to have the same text, and stores none. This does the
 * rest for a whole batch: it stores the text of rows that founded a group, and checks the others'.
 */
export class TextGuesses {
  /** The positions of the rows that have to be looked up again, byte by byte. */
  readonly mistaken: Int32Array;

  constructor(
    private readonly table: GroupTable,
    private readonly keys: readonly TextKey[],
    memory: Allocator,
  ) {
    this.mistaken = memory.allocate(Int32Array, BATCH_ROWS);
  }

  /** Counts the mistaken rows, and moves their hashes to the front. */
  settle(firstGroup: number, positions: Int32Array, count: number, groupOf: Int32Array): number {
    const founded = partRows(firstGroup, positions, count, groupOf);
    const others = count - founded;
    isMistaken.fill(0, 0, others);
    for (const key of this.keys) {
      if (founded > 0) key.storeFounders(firstGroup, founded);
      if (others > 0) key.checkJoiners(others);
    }
    const { batchHashes } = this.table;
    let mistakes = 0;
    for (let k = 0; k < others; k++) {
      if (isMistaken[k] === 0) continue;
      batchHashes[mistakes] = batchHashes[joiners[k]];
      this.mistaken[mistakes++] = positions[joiners[k]];
    }
    return mistakes;
  }
}

/** Lists the founders and the joiners, without a branch, and counts the former. */
function partRows(firstGroup: number, positions: Int32Array, count: number, groupOf: Int32Array) {
  let founded = 0;
  for (let at = 0; at < count; at++) {
    const group = groupOf[positions[at]];
    founders[founded] = at;
    joiners[at - founded] = at;
    joined[at - founded] = group;
    founded += +(group === firstGroup + founded);
  }
  return founded;
}
