// V8 checks a typed array's kind, and loads its length and address, at each access, unless the array
// is a constant of the code. The row numbers that kernels hand on therefore lie in arrays that last
// as long as the thread, its *desk*, at which segments take turns.

import type { Allocator } from '../../memory/allocator.ts';
import { DESK_BYTES } from '../../memory/annex.ts';
import { copyBytes } from '../../memory/copy-bytes.ts';
import { BATCH_ROWS } from '../../vectors/vector.ts';
import { MASK_LIST_LENGTH } from '../masks/row-mask.ts';

const WORDS = DESK_BYTES / Int32Array.BYTES_PER_ELEMENT;
/** After the list of a mask's rows. A segment that needs more has to allocate them. */
export const DESK_LISTS = Math.floor((WORDS - MASK_LIST_LENGTH) / BATCH_ROWS);

let desk: Int32Array | undefined;
let seated: Seat | undefined;

/** Call before any segment is loaded. Otherwise the desk is on the heap. */
export function placeDesk(buffer: ArrayBufferLike, byteOffset: number): void {
  desk = new Int32Array(buffer, byteOffset, WORDS);
}

function stretch(start: number, end: number): Int32Array {
  desk ??= new Int32Array(WORDS);
  return desk.subarray(start, end);
}

const startOfList = (list: number) => MASK_LIST_LENGTH + list * BATCH_ROWS;

export function maskList(): Int32Array {
  return stretch(0, MASK_LIST_LENGTH);
}

/** With an index for each row of a batch. */
export function batchList(list: number): Int32Array {
  return stretch(startOfList(list), startOfList(list + 1));
}

/** One run of a segment's claim on the desk. What it leaves there is kept while another has a turn. */
export class Seat {
  private readonly used: Int32Array;
  private readonly kept: Int32Array;
  private wasDisplaced = false;

  /** For so many batch lists, and that of a mask if `hasMask`. */
  constructor(lists: number, hasMask: boolean, memory: Allocator) {
    this.used = stretch(hasMask ? 0 : startOfList(0), startOfList(lists));
    this.kept = memory.allocate(Int32Array, this.used.length);
  }

  /** Call before the segment's work, or the reading of its rows, whenever another may have run. */
  take(): void {
    if (seated === this) return;
    seated?.makeWay();
    if (this.wasDisplaced) copyBytes(this.kept, this.used);
    seated = this;
  }

  /** Call before its memory is freed. */
  leave(): void {
    if (seated === this) seated = undefined;
  }

  private makeWay(): void {
    copyBytes(this.used, this.kept);
    this.wasDisplaced = true;
  }
}
