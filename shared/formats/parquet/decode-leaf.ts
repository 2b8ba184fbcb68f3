import type { CompressionCodec } from 'hyparquet';
import { checkStopped } from '../../errors/stop-check.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { addCounters, type Counters } from '../../task/stream-report.ts';
import { addTime, startTimer } from '../../task/timers.ts';
import type { SqlType } from '../../types/sql-type.ts';
import type { ValueClass } from '../../types/value-class.ts';
import { FixedDecoder } from './fixed-decoder.ts';
import { checkedWords, decodeHybrid } from './hybrid.ts';
import { keepPlain } from './keep-plain.ts';
import { type ChunkPages, isDictionaryCoded, type OpenPage, openPage, type Page } from './pages.ts';
import { countRows, keepWords, type RowRanges } from './row-ranges.ts';
import type { Leaf } from './schema.ts';
import { textDecoder } from './text-decoders.ts';
import { toPlain } from './to-plain.ts';
import type { DecodedChunk, Nulls, ValueDecoder } from './value-decoder.ts';
import type { Workspace } from './workspace.ts';

export interface DecodeContext {
  /** Where the vector goes. */
  readonly memory: Allocator;
  readonly workspace: Workspace;
  readonly counters: Counters;
}

/** What is to be made of a leaf's values. */
interface LeafTarget {
  readonly type: SqlType;
  readonly class: ValueClass;
  /** The most values and NULLs that it will get. */
  readonly capacity: number;
}

/** Opens the pages of one leaf's chunk and collects their values. Levels are the caller's job. */
export class LeafDecoder {
  private readonly values: ValueDecoder;
  private readonly entries: number;

  constructor(
    private readonly leaf: Leaf,
    private readonly codec: CompressionCodec,
    pages: ChunkPages,
    { type, class: valueClass, capacity }: LeafTarget,
    private readonly context: DecodeContext,
  ) {
    const { memory, workspace } = context;
    this.values =
      valueClass === 'text'
        ? textDecoder(leaf, pages, capacity, memory, workspace.memory)
        : new FixedDecoder(leaf, { type, class: valueClass, capacity }, memory, workspace);
    this.entries = pages.dictionary?.count ?? 0;
    if (!pages.dictionary || this.entries === 0) return;
    const { values } = this.open(pages.dictionary);
    const plain = toPlain(values, 'PLAIN', this.entries, leaf, workspace);
    this.values.setDictionary(plain, this.entries);
  }

  /** Its bytes last until the next page is opened. */
  open(page: Page): OpenPage {
    checkStopped();
    this.context.workspace.admitPage(page.size);
    const started = startTimer();
    const opened = openPage(page, this.codec, this.leaf.levels);
    const { counters } = this.context;
    addTime(counters, 'DecompressorTimer', started);
    addCounters(counters, { TotalPagesNum: 1, UncompressedBytesRead: page.size });
    return opened;
  }

  /** Takes the page's `count` values, or those of them that lie in `keep`. */
  append(page: Page, values: Uint8Array, count: number, keep?: RowRanges): void {
    const { leaf } = this;
    const kept = keep ? countRows(keep) : count;
    if (kept === 0) return;
    const some = kept < count ? keep : undefined;
    if (isDictionaryCoded(page)) {
      const all = decodeHybrid(values.subarray(1), values[0], count);
      const codes = some ? keepWords(all, some) : all;
      const shortCodes = checkedWords(codes, 2, this.entries - 1, 'a code outside the dictionary');
      this.values.appendCodes(codes, shortCodes);
      return;
    }
    const plain = toPlain(values, page.encoding, count, leaf, this.context.workspace);
    const width = leaf.physical === 'BOOLEAN' ? 4 : leaf.width;
    this.values.appendPlain(some ? keepPlain(plain, width, some) : plain, kept);
  }

  finish(nulls?: Nulls): DecodedChunk {
    return this.values.finish(nulls);
  }
}
