import type { Allocator } from '../../memory/allocator.ts';
import type { Screen } from './screen.ts';

/** In place of a span's start. */
export const ABSENT = -1;

const FIRST_CELLS = 2 ** 16;

/** Where in a passage the wanted values of each record lie. A value's slot is its place in a row. */
export class Spans {
  /** Row by row, the start and the end of each slot. */
  cells: Int32Array;
  rows = 0;
  readonly stride: number;
  /** Of a load: where its bad records go. */
  screen: Screen | undefined = undefined;

  constructor(
    slots: number,
    private readonly memory: Allocator,
    /** The scanner stops after this many. */
    readonly maxRows = 2 ** 30,
  ) {
    this.stride = 2 * slots;
    this.cells = memory.allocate(Int32Array, slots && Math.max(FIRST_CELLS, this.stride));
  }

  /** Makes room for the record at `at`, and says where its cells start. It counts once `rows` grows. */
  nextRow(at: number): number {
    if (this.screen) this.screen.starts[this.rows] = at;
    const first = this.rows * this.stride;
    if (first + this.stride > this.cells.length) this.grow();
    return first;
  }

  free(): void {
    this.memory.free(this.cells);
  }

  private grow(): void {
    const larger = this.memory.allocate(Int32Array, 4 * this.cells.length);
    larger.set(this.cells);
    this.free();
    this.cells = larger;
  }
}
