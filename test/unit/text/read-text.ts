// Reads CSV and JSON as a query would, in one thread: also again, after a miss.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { FileSources } from '../../../leader/sources/file-sources.ts';
import { factsOfStatistics } from '../../../leader/specialize/facts.ts';
import { Miss } from '../../../shared/errors/miss.ts';
import { typeName } from '../../../shared/types/sql-type.ts';
import { tempDir } from '../../harness/temp.ts';
import { freeAccess, TestNode } from '../lake/in-process-scan.ts';

const node = new TestNode();
const folder = tempDir();
let saved = 0;

export function save(name, contents) {
  const path = join(folder, `${saved++}-${name}`);
  writeFileSync(path, contents);
  return path;
}

function optionOf(value) {
  if (typeof value === 'boolean' || typeof value === 'number') return BigInt(value);
  return value.constructor === Object ? new Map(Object.entries(value)) : value;
}

export function openText(paths, options = {}) {
  return new FileSources().open({
    function: undefined,
    paths: [paths].flat(),
    options: new Map(Object.entries(options).map(([name, value]) => [name, optionOf(value)])),
    useCache: false,
    access: freeAccess(),
  });
}

/** The rows of each morsel, by its name. A morsel that misses has none, and the others go on. */
export async function morselsOf(source, { mustNotMiss = false } = {}) {
  const columns = source.columns.map(({ name, type, statistics }, field) => {
    const { range, ...shape } = factsOfStatistics(type, statistics);
    return { id: field, field, name, type, range, shape };
  });
  const { spec } = source.planScan({ columns, filters: [], mustNotMiss });
  const scan = node.open(spec, { useColumnCache: false });
  const morsels = new Map();
  try {
    for (let ready = await scan.next(); ready; ready = await scan.next()) {
      for (const morsel of ready) {
        try {
          morsels.set(morsel.id, node.consume(scan, spec, morsel));
        } catch (error) {
          if (!(error instanceof Miss)) throw error;
          morsels.set(morsel.id, undefined);
          scan.done(morsel, { kept: [], counters: {} });
        }
      }
    }
  } finally {
    await scan.close();
  }
  return new Map([...morsels].sort(([a], [b]) => a.localeCompare(b, 'en', { numeric: true })));
}

/** `columns` is like 'a BIGINT, b VARCHAR'. */
export async function readFiles(paths, options = {}) {
  const source = await openText(paths, options);
  let parts = [...(await morselsOf(source)).values()];
  if (parts.includes(undefined)) {
    source.distrust([paths].flat()[0]);
    parts = [...(await morselsOf(source)).values()];
  }
  const columns = source.columns.map(({ name, type }) => `${name} ${typeName(type)}`).join(', ');
  return { columns, rows: parts.flat() };
}

/** The message and the hint, without the file's folder. */
export async function complaint(reading) {
  const error = await reading.then(
    (result) => Promise.reject(new Error(`it was read: ${JSON.stringify(result).slice(0, 300)}`)),
    (reason) => reason,
  );
  if (!error.sqlState) throw error;
  return `${error.message.replaceAll(new RegExp(`${folder}/\\d+-`, 'g'), '')} | ${error.hint}`;
}
