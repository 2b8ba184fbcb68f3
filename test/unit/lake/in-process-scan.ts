// The leader's and a node's halves of a scan, joined in one thread.

import { join } from 'node:path';
import { deserialize, serialize } from 'node:v8';
import { decodeMorsel } from '../../../compute/scan/decode-morsel.ts';
import { Scanner } from '../../../compute/scan/scanner.ts';
import { FileSources } from '../../../leader/sources/file-sources.ts';
import { Pool } from '../../../shared/memory/pool.ts';
import { DEFAULT_SCAN_SETTINGS } from '../../../shared/task/scan-settings.ts';
import { formatDatum } from '../../../shared/types/format.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import { classOf } from '../../../shared/types/value-class.ts';
import { readDatum } from '../../../shared/vectors/datums.ts';
import { openOracle } from '../../harness/duckdb.ts';
import { quoteText } from '../../harness/lake.ts';
import { tempDir } from '../../harness/temp.ts';

export const MIB = 2 ** 20;
/** The test files of one worker share it. */
export const oracle = await openOracle({ threads: '1' });

/** Has DuckDB write a query's rows. */
export async function write(query, options = '', path = join(tempDir(), 'data.parquet')) {
  await oracle.run(
    `COPY (${query}) TO ${quoteText(path)} (FORMAT parquet, ${options})`.replace(', )', ')'),
  );
  return path;
}

export function freeAccess() {
  return { secrets: [], signal: new AbortController().signal, counters: {} };
}

export function open(paths, { sources = new FileSources(), options = {}, useCache = true } = {}) {
  return sources.open({
    function: 'read_parquet',
    paths: [paths].flat(),
    options: new Map(Object.entries(options)),
    useCache,
    access: freeAccess(),
  });
}

/** The columns in the narrowest shapes that the statistics allow, or all in `valueClass`. */
export function scanColumns(source, { names, valueClass } = {}) {
  return source.columns
    .map(({ name, type, statistics: { min, max, nullCount } }, field) => {
      const known = typeof min === 'bigint' && typeof max === 'bigint';
      const range = known ? { min, max } : rangeOfType(type);
      const shape = { class: valueClass ?? classOf(type, range), nullable: nullCount !== 0 };
      return { id: field, field, name, type, range, shape };
    })
    .filter(({ name }) => names?.includes(name) ?? true);
}

export function specOf(source, choice = {}) {
  return source.planScan({ columns: scanColumns(source, choice), filters: [] }).spec;
}

export class TestNode {
  constructor({ poolBytes = 256 * MIB, cacheBytes = 64 * MIB } = {}) {
    this.pool = Pool.create(poolBytes);
    this.scanner = new Scanner(this.pool, cacheBytes);
    this.budget = this.pool.openBudget();
  }

  open(spec, request = {}) {
    const defaults = {
      ...DEFAULT_SCAN_SETTINGS,
      keyed: [],
      hints: {},
      access: freeAccess(),
      slices: 1,
      budget: this.budget,
      scans: 1,
    };
    return this.scanner.open({ spec: deserialize(serialize(spec)), ...defaults, ...request });
  }

  /** Plays a slice: gives the morsel's rows as text. */
  consume(scan, spec, morsel, inspect = () => {}) {
    const scratch = this.pool.scope();
    try {
      const { batch, receipt } = decodeMorsel(spec, structuredClone(morsel), this.pool, scratch);
      inspect(batch);
      const { runs = [0, batch.rows] } = morsel;
      const counts = (row) => runs.findLastIndex((bound) => bound <= row) % 2 === 0;
      const rows = [...Array(batch.rows).keys()].filter(counts).map((row) =>
        batch.columns.map((vector, column) => {
          const value = readDatum(vector, row, spec.columns[column].type);
          return value === null ? null : formatDatum(value, spec.columns[column].type);
        }),
      );
      if (morsel.wantsReceipt) scan.done(morsel, structuredClone(receipt));
      return rows;
    } finally {
      scratch.release();
    }
  }

  /** The rows in the order of the splits. */
  async read(spec, { inspect, ...request } = {}) {
    const { access = freeAccess() } = request;
    const scan = this.open(spec, { ...request, access });
    const parts = [];
    try {
      for (let morsels = await scan.next(); morsels; morsels = await scan.next()) {
        for (const morsel of morsels) {
          const place = spec.splits.findIndex(({ id }) => id === morsel.id);
          parts.push({ place, rows: this.consume(scan, spec, morsel, inspect) });
        }
      }
    } finally {
      await scan.close();
    }
    const rows = parts.sort((a, b) => a.place - b.place).flatMap((part) => part.rows);
    return { rows, counters: { ...scan.counters(), ...access.counters } };
  }
}

const sharedNode = new TestNode();

export async function readRows(paths, choice = {}) {
  const spec = specOf(await open(paths, choice), choice);
  return (await sharedNode.read(spec, { useColumnCache: false })).rows;
}
