import type { Allocator } from '../../memory/allocator.ts';
import { checkedWords, decodeHybrid, isAllOnes } from './hybrid.ts';
import { countRows, keepWords, type RowRanges, rangesOfValues } from './row-ranges.ts';
import type { Nulls } from './value-decoder.ts';
import type { Workspace } from './workspace.ts';

/** The values that a page stores, and which of them are wanted; all, without ranges. */
interface PageValues {
  readonly count: number;
  readonly keep: RowRanges | undefined;
}

/** Gathers the definition levels of a flat column. It takes no memory until it meets a NULL. */
export class NullTracker {
  private validity: Uint8Array | undefined;
  private row = 0;

  constructor(
    private readonly rows: number,
    private readonly memory: Allocator,
    private readonly workspace: Workspace,
  ) {}

  addPage(levels: Uint8Array | undefined, rows: number, keep: RowRanges | undefined): PageValues {
    const first = this.row;
    this.row += keep ? countRows(keep) : rows;
    if (!levels || isAllOnes(levels, rows)) return { count: rows, keep };
    const flags = decodeHybrid(levels, 1, rows);
    let count = 0;
    for (let i = 0; i < rows; i++) count += flags[i];
    const keptValues = keep && rangesOfValues(keep, flags);
    if ((keptValues ? countRows(keptValues) : count) < this.row - first) {
      this.validity ??= this.memory.allocate(Uint8Array, this.rows).fill(1);
      const kept = keep ? keepWords(flags, keep) : flags;
      this.validity.set(checkedWords(kept, 1, 1, 'an impossible level'), first);
    }
    return { count, keep: keptValues };
  }

  finish(): Nulls | undefined {
    const { validity, rows } = this;
    if (!validity) return undefined;
    const ranks = this.workspace.words(rows + 1);
    ranks[0] = 0;
    for (let row = 0, rank = 0; row < rows; row++) {
      rank += validity[row];
      ranks[row + 1] = rank;
    }
    return { validity, ranks };
  }
}
