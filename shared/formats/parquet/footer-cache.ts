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
  private readonly footers = new LRUCache<string, FetchedFooter>({
    maxSize: MAX_CACHED_CHUNKS,
    sizeCalculation: countChunks,
  });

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
