import { rmSync } from 'node:fs';
import type { ClusterOptions } from '../../harness/cluster.ts';
import { type Shoal, startShoal, THREADS } from '../engines.ts';
import type { Dataset } from './data/datasets.ts';
import type { Contender, Engine } from './race.ts';
import { linkedCopy } from './warehouse.ts';

export const NO_CODE_CACHE = ['enable_code_cache'];
export const NO_DATA_CACHES = ['enable_external_file_cache', 'enable_object_cache'];

export interface ShoalOptions extends Partial<ClusterOptions> {
  /** The settings to turn off. All others keep their defaults. */
  readonly off?: readonly string[];
  /** Runs after each start, and gives the engine with what it adds. */
  readonly equip?: (engine: Engine, shoal: Shoal) => Engine;
}

async function startEngine(
  views: Dataset | undefined,
  { off = [], equip, ...shape }: ShoalOptions,
) {
  const shoal = await startShoal(views, { nodes: 1, slices: THREADS, ...shape });
  for (const setting of off) await shoal.run(`SET ${setting} = false`);
  const engine: Engine = {
    pid: shoal.pid,
    async run(sql) {
      const { ms, rows, statistics } = await shoal.run(sql);
      return { rows, figures: { ms, compileMs: statistics.generateMs + statistics.compileMs } };
    },
    stop: shoal.stop,
  };
  return equip?.(engine, shoal) ?? engine;
}

export function shoalOnFiles(name: string, data: Dataset, options: ShoalOptions = {}): Contender {
  return { name, start: () => startEngine(data, options) };
}

/** Each start has a copy of the warehouse, and so finds nothing that an earlier one stored. */
export function shoalOnTables(
  name: string,
  warehouse: string,
  options: ShoalOptions = {},
): Contender {
  return {
    name,
    async start() {
      const copy = linkedCopy(warehouse);
      const args = ['--data', copy, ...(options.args ?? [])];
      const engine = await startEngine(undefined, { ...options, args });
      return { ...engine, stop: () => engine.stop().then(() => rmSync(copy, { recursive: true })) };
    },
  };
}
