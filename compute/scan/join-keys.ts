import { defined } from '../../shared/errors/assert.ts';
import { HEAP } from '../../shared/memory/allocator.ts';
import { NEVER, OPAQUE, type Predicate, within } from '../../shared/pruning/predicate.ts';
import { lazyValues, valueAt } from '../../shared/pruning/sorted-values.ts';
import type { SortedValues, Value } from '../../shared/pruning/zone.ts';
import type { KeyFilter } from '../../shared/runtime/join-table.ts';
import { Sorter } from '../../shared/runtime/sort/sorter.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import { lowestBit } from '../../shared/vectors/bits.ts';
import { readDatum } from '../../shared/vectors/datums.ts';
import { rowRange, selectRows } from '../../shared/vectors/select.ts';
import { BATCH_ROWS, type Batch } from '../../shared/vectors/vector.ts';

/** The range of text and wide keys is found on the node's main thread, without a pause. */
const MAX_RANGED_KEYS = 1_000_000;

/** A bitmap of up to so many words for each key is read sooner than the keys are sorted. */
const MAX_WORDS_PER_KEY = 64;

const isDense = ({ direct, bits, keys }: KeyFilter) =>
  direct && bits.length <= MAX_WORDS_PER_KEY * keys;

function listBits({ bits, min }: KeyFilter): SortedValues {
  const places: number[] = [];
  for (let word = 0; word < bits.length; word++) {
    for (let rest = bits[word]; rest !== 0; rest &= rest - 1) {
      places.push(32 * word + lowestBit(rest));
    }
  }
  return lazyValues(places.length, (at) => BigInt(min + places[at]));
}

/** The keys of a join's build side: a filter for rows, and predicates for what holds rows. */
export class JoinKeys {
  private ascending: SortedValues | undefined;
  private extremes: readonly [Value, Value] | undefined;

  /** The batches have one column, and must outlast the scans that use the keys. None if on disk. */
  constructor(
    readonly filter: KeyFilter,
    private readonly batches: readonly Batch[] | undefined,
  ) {}

  /** What can be said of a column that matches without looking at the keys again. */
  atAGlance(column: number): Predicate {
    const { keys, min, max } = this.filter;
    if (keys === 0) return NEVER;
    return Number.isFinite(min) ? within(column, BigInt(min), BigInt(max)) : OPAQUE;
  }

  /** That a column is one of the keys, or lies within their range if there are over `limit`. */
  inFull(column: number, type: SqlType, limit: number): Predicate {
    const { keys, min } = this.filter;
    if (!this.batches) return this.atAGlance(column);
    if (keys > 0 && keys <= limit) {
      this.ascending ??= isDense(this.filter)
        ? listBits(this.filter)
        : this.first(keys, type, false);
      return { kind: 'in', term: { column }, values: this.ascending };
    }
    if (keys === 0 || keys > MAX_RANGED_KEYS || Number.isFinite(min)) return this.atAGlance(column);
    const extreme = (descending: boolean) => valueAt(this.first(1, type, descending), 0);
    this.extremes ??= [extreme(false), extreme(true)];
    return within(column, ...this.extremes);
  }

  private first(count: number, type: SqlType, descending: boolean): SortedValues {
    const batches = defined(this.batches, 'keys in memory');
    const shapes = [{ class: batches[0].columns[0].class, nullable: true }];
    const sorter = new Sorter(shapes, [{ column: 0, descending, nullsFirst: false }], count, HEAP);
    for (const batch of batches) {
      for (let start = 0; start < batch.rows; start += BATCH_ROWS) {
        sorter.append(selectRows(batch, rowRange(start, Math.min(start + BATCH_ROWS, batch.rows))));
      }
    }
    const sorted = [...sorter.finish()];
    const { rows } = sorted[0];
    return lazyValues(count, (at) => {
      const [vector] = sorted[Math.floor(at / rows)].columns;
      return defined(readDatum(vector, at % rows, type), 'key');
    });
  }
}
