import { linkSync, mkdirSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { startShoal, THREADS } from '../engines.ts';
import type { BenchOptions } from '../options.ts';
import type { Dataset } from './data/datasets.ts';
import { folderBeside, keptFolder } from './data/keep.ts';

/** The folder of a warehouse that holds the data as Shoal's own tables. It is loaded once, and kept. */
export function loadWarehouse(data: Dataset, layout: 'plain' | 'tuned', { reload }: BenchOptions) {
  const load = async (folder: string) => {
    const args = ['--data', folder];
    const shoal = await startShoal(undefined, { nodes: 1, slices: THREADS, args });
    try {
      const layoutOf = layout === 'tuned' ? data.tunedLayout : undefined;
      for (const sql of data.definitions('TABLE', layoutOf)) await shoal.run(sql);
    } finally {
      await shoal.stop();
    }
  };
  return keptFolder(`${data.id}-${layout}`, load, { refill: reload });
}

/** A copy of the tables and the catalog, by hard links: their files never change. */
export function linkedCopy(warehouse: string): string {
  const copy = folderBeside(warehouse);
  const link = (folder: string) => {
    mkdirSync(join(copy, folder));
    for (const entry of readdirSync(join(warehouse, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) link(path);
      else linkSync(join(warehouse, path), join(copy, path));
    }
  };
  link('catalog');
  link('tables');
  return copy;
}
