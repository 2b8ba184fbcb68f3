import { LRUCache } from 'lru-cache';
import { BitmapIndex } from '../../shared/formats/parquet/bitmap-index.ts';
import {
  BLOOM_HEADER_BYTES,
  bloomFilterBytes,
  parseBloomFilter,
} from '../../shared/formats/parquet/bloom-filter.ts';
import type { Extent } from '../../shared/formats/parquet/chunk-guides.ts';
import { decodeDictionary } from '../../shared/formats/parquet/decode-chunk.ts';
import {
  type PageMap,
  parseColumnIndex,
  parseOffsetIndex,
} from '../../shared/formats/parquet/page-index.ts';
import { USUAL_PAGE_BYTES, Workspace } from '../../shared/formats/parquet/workspace.ts';
import { HEAP } from '../../shared/memory/allocator.ts';
import type { PageZones } from '../../shared/pruning/page-ranges.ts';
import { listedMembers } from '../../shared/pruning/sorted-values.ts';
import type { Members } from '../../shared/pruning/zone.ts';
import { type RangeRead, versionKey } from '../../shared/storage/storage.ts';
import { addCounters, type Counters } from '../../shared/task/stream-report.ts';
import { classOf } from '../../shared/types/value-class.ts';
import { readDatum } from '../../shared/vectors/datums.ts';
import type { FlatColumn, RowGroup } from './row-group.ts';
import type { Shortlist } from './wanted-rows.ts';

type Shelf<T extends object> = LRUCache<string, T>;

/** About what one takes of the heap, with its key and without its ranges. */
const SHORTLIST_BYTES = 1024;

/** Parsed guides by file version. Sizes are as stored: parsed, those of pages and dictionaries take more. */
export class GuideCache {
  readonly pageMaps: Shelf<PageMap>;
  readonly pageZones: Shelf<PageZones>;
  readonly dictionaries: Shelf<Members>;
  readonly bloomFilters: Shelf<Members>;
  readonly bitmapIndexes: Shelf<BitmapIndex>;
  readonly shortlists: Shelf<Shortlist>;

  /** `scale` is the share of its full size that it may take. */
  constructor(scale: number) {
    const mib = (count: number) => ({ maxSize: Math.ceil(count * scale * 2 ** 20) });
    this.pageMaps = new LRUCache(mib(4));
    this.pageZones = new LRUCache(mib(4));
    this.dictionaries = new LRUCache(mib(4));
    this.bloomFilters = new LRUCache(mib(32));
    this.bitmapIndexes = new LRUCache(mib(32));
    this.shortlists = new LRUCache({
      ...mib(64),
      sizeCalculation: ({ ranges }) => SHORTLIST_BYTES + (ranges?.byteLength ?? 0),
    });
  }
}

/** The rows can be read without their guides, so a guide that is corrupt is only left unused. */
function unlessCorrupt<T>(parse: () => T | undefined): T | undefined {
  try {
    return parse();
  } catch {
    return undefined;
  }
}

function parseDictionary(bytes: Uint8Array, path: string, { column, field, chunk }: FlatColumn) {
  const { name, type } = column;
  const decoded = decodeDictionary(
    { path, field, codec: chunk.codec, parts: [bytes] },
    { name, type, shape: { class: classOf(type), nullable: false } },
    { memory: HEAP, workspace: new Workspace(HEAP, USUAL_PAGE_BYTES), counters: {} },
  );
  if (!decoded) return undefined;
  const { rows, vector } = decoded;
  const entries = Array.from({ length: rows }, (_, row) => readDatum(vector, row, type));
  return listedMembers(entries.filter((entry) => entry !== null));
}

/** Reads the Bloom filters, dictionaries, and page and bitmap indexes of one row group. */
export class GuideReader {
  private readonly pageMaps = new Map<number, Promise<PageMap | undefined>>();
  private batch: { readonly reads: RangeRead[]; readonly done: Promise<void> } | undefined;

  constructor(
    private readonly group: RowGroup,
    private readonly cache: GuideCache | undefined,
    readonly counters: Counters,
  ) {}

  bloomFilter({ field, chunk }: FlatColumn): Promise<Members | undefined> {
    return this.cached(this.cache?.bloomFilters, chunk.guides.bloomFilter, async (extent) => {
      const { offset } = extent;
      const room = this.group.file.size - offset;
      let { bytes } = extent;
      if (bytes === 0) {
        const head = await this.read({ offset, bytes: Math.min(BLOOM_HEADER_BYTES, room) });
        bytes = unlessCorrupt(() => bloomFilterBytes(head)) ?? 0;
      }
      if (!(bytes > 0 && bytes <= room)) return undefined;
      const stored = await this.read({ offset, bytes });
      return [unlessCorrupt(() => parseBloomFilter(stored, field)), bytes];
    });
  }

  bitmapIndex({ chunk }: FlatColumn): Promise<BitmapIndex | undefined> {
    return this.cached(this.cache?.bitmapIndexes, chunk.guides.bitmapIndex, async (extent) => {
      const stored = await this.read(extent);
      return [unlessCorrupt(() => new BitmapIndex(stored)), extent.bytes];
    });
  }

  dictionary(flat: FlatColumn): Promise<Members | undefined> {
    const { offset, dictionaryBytes: bytes } = flat.chunk;
    return this.cached(this.cache?.dictionaries, { offset, bytes }, async (extent) => {
      const stored = await this.read(extent);
      return [unlessCorrupt(() => parseDictionary(stored, this.group.file.path, flat)), bytes];
    });
  }

  pageMapsOf(indexes: readonly number[]): Promise<(PageMap | undefined)[]> {
    const columns = indexes.map((index) => this.group.guided(index));
    return Promise.all(columns.map((flat) => flat && this.pageMap(flat)));
  }

  private pageMap({ field, chunk }: FlatColumn): Promise<PageMap | undefined> {
    const map =
      this.pageMaps.get(field.leaf) ??
      this.cached(this.cache?.pageMaps, chunk.guides.offsetIndex, async (extent) => {
        const stored = await this.read(extent);
        const parse = () => parseOffsetIndex(stored, chunk, this.group.rows);
        return [unlessCorrupt(parse), extent.bytes];
      });
    this.pageMaps.set(field.leaf, map);
    return map;
  }

  pageZones(flat: FlatColumn): Promise<PageZones | undefined> {
    return this.cached(this.cache?.pageZones, flat.chunk.guides.columnIndex, async (extent) => {
      const [stored, map] = await Promise.all([this.read(extent), this.pageMap(flat)]);
      const zones = map && unlessCorrupt(() => parseColumnIndex(stored, flat.field, map));
      return map && zones && [{ starts: map.starts, zones }, extent.bytes];
    });
  }

  private async cached<T extends object>(
    shelf: Shelf<T> | undefined,
    extent: Extent | undefined,
    load: (extent: Extent) => Promise<readonly [guide: T | undefined, bytes: number] | undefined>,
  ): Promise<T | undefined> {
    if (!extent) return undefined;
    const key = `${extent.offset} ${versionKey(this.group.file)}`;
    const hit = shelf?.get(key);
    if (hit) return hit;
    const [guide, size] = (await load(extent)) ?? [];
    if (guide) shelf?.set(key, guide, { size });
    return guide;
  }

  /** What is asked for in one turn goes to the storage in one call. */
  private async read({ offset, bytes }: Extent): Promise<Uint8Array> {
    const into = new Uint8Array(bytes);
    if (!this.batch) {
      const reads: RangeRead[] = [];
      const done = Promise.resolve().then(() => {
        this.batch = undefined;
        return this.group.file.read(reads);
      });
      this.batch = { reads, done };
    }
    this.batch.reads.push({ offset, into });
    await this.batch.done;
    addCounters(this.counters, { IndexBytesRead: bytes });
    return into;
  }
}
