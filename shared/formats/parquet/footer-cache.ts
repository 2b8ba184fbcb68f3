import { LRUCache } from 'lru-cache';
import type { OpenFile } from '../../storage/open-file.ts';
import { type StoredFile, versionKey } from '../../storage/storage.ts';
import type { Footer } from './footer.ts';
import { type FetchedFooter, readFooter } from './read-footer.ts';

/** A parsed chunk takes about 300 bytes of heap. */
export const MAX_CACHED_CHUNKS = 500_000;

export function countChunks({ fields, rowGroups }: Footer): number {
  return fields.size * (rowGroups.length + 1);
}

/** Parsed footers by file version. An old version is never asked for again, and ages out. */
export class FooterCache {
  private readonly footers: LRUCache<string, FetchedFooter>;

  /** `scale` is the share of its full size that it may take. */
  constructor(scale = 1) {
    const maxSize = Math.ceil(MAX_CACHED_CHUNKS * scale);
    this.footers = new LRUCache({ maxSize, sizeCalculation: countChunks });
  }

  get(file: StoredFile): FetchedFooter | undefined {
    return this.footers.get(versionKey(file));
  }

  async load(file: OpenFile): Promise<FetchedFooter> {
    const cached = this.get(file);
    if (cached) return cached;
    const footer = await readFooter(file);
    this.footers.set(versionKey(file), footer);
    return footer;
  }
}
