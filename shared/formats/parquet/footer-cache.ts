import { LRUCache } from 'lru-cache';
import type { OpenFile } from '../../storage/open-file.ts';
import { type StoredFile, versionKey } from '../../storage/storage.ts';
import type { CacheFigures } from '../../task/node-figures.ts';
import type { Footer } from './footer.ts';
import { type FetchedFooter, readFooter } from './read-footer.ts';

/** About what a parsed chunk takes of the heap. */
const CHUNK_BYTES = 300;
export const MAX_CACHED_CHUNKS = 500_000;

/** As if all were parsed. The bytes that they are parsed from count as more. */
export function countChunks({ fields, rowGroups, storedBytes }: Footer): number {
  return fields.size * (rowGroups.length + 1) + Math.floor(storedBytes / CHUNK_BYTES);
}

/** Parsed footers by file version. An old version is never asked for again, and ages out. */
export class FooterCache {
  private readonly footers: LRUCache<string, FetchedFooter>;
  private hits = 0;
  private misses = 0;

  /** `scale` is the share of its full size that it may take. */
  constructor(scale = 1) {
    const maxSize = Math.ceil(MAX_CACHED_CHUNKS * scale);
    this.footers = new LRUCache({ maxSize, sizeCalculation: countChunks });
  }

  get(file: StoredFile): FetchedFooter | undefined {
    const footer = this.footers.get(versionKey(file));
    if (footer) this.hits++;
    return footer;
  }

  /** For footers that were used again without being looked up. */
  countHits(count: number): void {
    this.hits += count;
  }

  figures(): CacheFigures {
    const { size: entries, calculatedSize, maxSize } = this.footers;
    const [bytes, capacityBytes] = [calculatedSize * CHUNK_BYTES, maxSize * CHUNK_BYTES];
    return { entries, bytes, capacityBytes, hits: this.hits, misses: this.misses };
  }

  async load(file: OpenFile): Promise<FetchedFooter> {
    const cached = this.get(file);
    if (cached) return cached;
    this.misses++;
    const footer = await readFooter(file);
    this.footers.set(versionKey(file), footer);
    return footer;
  }
}
