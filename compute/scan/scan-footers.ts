import type { Footer } from '../../shared/formats/parquet/footer.ts';
import type { FooterCache } from '../../shared/formats/parquet/footer-cache.ts';
import { readFooter } from '../../shared/formats/parquet/read-footer.ts';
import type { ParquetSplit } from '../../shared/formats/parquet/scan-spec.ts';
import { type OpenFile, openFile } from '../../shared/storage/open-file.ts';
import type { Access } from '../../shared/storage/storage.ts';

const SPLITS_AHEAD = 16;

/** The footers of one scan, fetched a few splits ahead of the one that it has come to. */
export class ScanFooters {
  private readonly footers = new Map<string, Footer | 'loading'>();
  /** The first split that has not been looked at. */
  private horizon = 0;

  constructor(
    private readonly splits: readonly ParquetSplit[],
    private readonly cache: FooterCache | undefined,
    private readonly access: Access,
    private readonly track: (work: Promise<void>) => void,
  ) {}

  /** The footer for a split, or undefined if it has yet to arrive. Ask for the splits in order. */
  at(index: number): Footer | undefined {
    const { splits, footers } = this;
    const end = Math.min(splits.length, index + SPLITS_AHEAD);
    for (; this.horizon < end; this.horizon++) {
      const { file } = splits[this.horizon];
      if (footers.has(file.path)) continue;
      const cached = this.cache?.get(file);
      footers.set(file.path, cached ?? 'loading');
      if (!cached) this.track(this.load(openFile(file, this.access)));
    }
    const footer = footers.get(splits[index].file.path);
    return footer === 'loading' ? undefined : footer;
  }

  private async load(file: OpenFile): Promise<void> {
    this.footers.set(file.path, await (this.cache?.load(file) ?? readFooter(file)));
  }
}
