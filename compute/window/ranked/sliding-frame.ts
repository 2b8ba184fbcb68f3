import { assert } from '../../../shared/errors/assert.ts';
import type { Allocator } from '../../../shared/memory/allocator.ts';
import { continuousPlace, discretePlace } from '../../../shared/runtime/scalar/percentiles.ts';
import { type Pausing, STEP_ROWS } from '../../../shared/runtime/steps.ts';
import type { CallSpec } from '../../../shared/task/window-spec.ts';
import { readFloat, skipItem } from '../../../shared/types/nested-reader.ts';
import { END, NULL } from '../../../shared/types/nested-tags.ts';
import type { Batch, Vector } from '../../../shared/vectors/vector.ts';
import { CountedSlots } from './counted-slots.ts';
import { emptyPicks, listsOfPicks, type Picks } from './picks.ts';
import { SlotRuns } from './slot-runs.ts';
import { NO_SLOT, type SlotPage, type SlotReader, type Slots, type SlotValues } from './slots.ts';

export type RankedSpec = Extract<CallSpec, { descending: boolean }>;

interface Frames {
  readonly starts: ArrayLike<number>;
  readonly ends: ArrayLike<number>;
}

/**
 * Finds percentiles and modes without a frame's values. The frame is a set of slots, which changes only
 * by the rows that its ends pass. A percentile is the set's nth member, and the mode its longest run.
 */
export class SlidingFrame {
  private readonly members: CountedSlots | SlotRuns;
  private readonly start: Edge;
  private readonly end: Edge;

  constructor(
    private readonly call: RankedSpec,
    slots: Slots,
    memory: Allocator,
  ) {
    this.members = new (call.name === 'mode' ? SlotRuns : CountedSlots)(slots.count, memory);
    this.start = new Edge(slots.reader(), this.members);
    this.end = new Edge(slots.reader(), this.members);
  }

  /** The results of the next rows. */
  *over(
    { rows, columns }: Batch,
    frames: Frames,
    memory: Allocator,
    valuesOf: SlotValues,
  ): Pausing<Vector> {
    const { call } = this;
    const fractions = call.fractions === undefined ? undefined : columns[call.fractions];
    const picks = yield* emptyPicks(rows, fractions, memory);
    for (let row = 0; row < rows; yield) row = this.slide(row, frames, fractions, picks);
    const values = yield* valuesOf(picks.slotPairs);
    const lists = yield* listsOfPicks(call.type, picks, values, memory);
    for (const array of [picks.firsts, picks.slotPairs, picks.shares]) memory.free(array);
    return lists;
  }

  /** Does a step's work, which may be part of one long move, and gives the row to go on from. */
  private slide(from: number, frames: Frames, fractions: Vector | undefined, picks: Picks): number {
    const { start, end, members } = this;
    let row = from;
    for (let work = STEP_ROWS; row < frames.starts.length; row++, work--) {
      work -= start.moveTowards(frames.starts[row], work);
      work -= end.moveTowards(frames.ends[row], work);
      if (work === 0) break;
      picks.validity[row] = members.size > 0 ? (fractions?.validity?.[row] ?? 1) : 0;
      if (picks.validity[row] === 0) continue;
      if (members instanceof SlotRuns)
        picks.slotPairs.fill(members.longestRun(), 2 * row, 2 * row + 2);
      else this.pickFractions(members, fractions, row, picks);
    }
    return row;
  }

  private pickFractions(
    members: CountedSlots,
    fractions: Vector | undefined,
    row: number,
    picks: Picks,
  ) {
    assert(fractions?.class === 'text', 'a list of fractions');
    const { bytes, offsets, codes } = fractions;
    const placeOf = this.call.name === 'percentile_cont' ? continuousPlace : discretePlace;
    let at = offsets[codes ? codes[row] : row] + 1;
    for (let item = picks.firsts[row]; bytes[at] !== END; item++, at = skipItem(bytes, at)) {
      if (bytes[at] === NULL) continue;
      const place = placeOf(readFloat(bytes, at), members.size);
      const before = members.at(Math.floor(place));
      picks.shares[item] = place % 1;
      picks.slotPairs[2 * item] = before;
      picks.slotPairs[2 * item + 1] = place % 1 > 0 ? members.at(Math.ceil(place)) : before;
    }
  }
}

/** One end of a frame. A row is in the frame when just one end has passed it, so both do the same. */
class Edge {
  private row = 0;
  private page: SlotPage = { first: 0, slots: new Int32Array(0) };

  constructor(
    private readonly read: SlotReader,
    private readonly members: CountedSlots | SlotRuns,
  ) {}

  /** Moves by at most so many rows, and says by how many. */
  moveTowards(target: number, most: number): number {
    const distance = Math.min(Math.abs(target - this.row), most);
    const from = target > this.row ? this.row : this.row - distance;
    this.row = target > this.row ? from + distance : from;
    for (let row = from; row < from + distance; row++) {
      const { first, slots } = this.page;
      if (row < first || row >= first + slots.length) this.page = this.read(row);
      const slot = this.page.slots[row - this.page.first];
      if (slot !== NO_SLOT) this.members.flip(slot);
    }
    return distance;
  }
}
