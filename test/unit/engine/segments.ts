// Hand-written stand-ins for generated modules, and the tasks that run them.

import { seriesSource } from '../../../leader/plan/series-source.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { DEFAULT_SCAN_SETTINGS } from '../../../shared/task/scan-settings.ts';
import { INTEGER } from '../../../shared/types/sql-type.ts';
import { decodeBatch } from '../../../shared/vectors/ipc.ts';

export const INT32 = { class: 'int32', nullable: false };

/** A module that runs `body` for each `value` of its first column. `emit` adds an output row. */
const moduleOf = (body) => `
  exports.open = ({ constants, tables, keyFilters, memory }) => {
    const values = memory.allocate(Int32Array, 2048);
    const indexes = Int32Array.from(values.keys());
    const columns = [{ vector: { class: 'int32', validity: null, values }, indexes }];
    const seen = new Set();
    let rows = 0;
    let produced = 0;
    const emit = (value) => { values[rows++] = value; produced++; };
    const flush = () => { const selection = { rows, columns }; rows = 0; return selection; };
    return {
      *push(batch, start, end) {
        for (let row = start; row < end; row++) {
          const value = batch.columns[0].values[row];
          ${body}
          if (rows === 2048) yield flush();
        }
        yield flush();
      },
      *endMorsel() { seen.clear(); },
      *finish() {},
      counters: () => [{ RowsProduced: produced }],
    };
  };`;

export const CODE = new Map(
  Object.entries({
    copy: 'emit(value);',
    modulo: 'emit(value % constants[0]);',
    distinctInMorsel: 'if (!seen.has(value)) { seen.add(value); emit(value); }',
    repeat: 'for (let n = 0; n < constants[0]; n++) { emit(n); if (rows === 2048) yield flush(); }',
    probe: `const { heads, base, matched, consecutive, rows: count } = tables[0];
      const slot = value - base;
      const match = consecutive ? (slot >= 0 && slot < count ? slot + 1 : 0) : (heads[slot] ?? 0);
      if (match) { matched[match] = 1; emit(value); }`,
    unmatched: 'if (batch.columns[1].values[row] === 0) emit(value);',
    keyFilter: `const { bits, min, max } = keyFilters[0];
      const bit = value - min;
      if (value >= min && value <= max && (bits[bit >>> 5] >>> (bit & 31)) & 1) emit(value);`,
    spin: 'for (;;) yield;',
    throwAt: "if (value === constants[0]) throw new Error('bad row'); emit(value);",
    missAt: 'if (value === constants[0]) runtime.missExactness(); emit(value);',
    crashAt: 'if (value === constants[0]) process.exit(7); emit(value);',
    churn: `const page = memory.allocate(Int32Array, 4096 * (1 + (value % 3)));
      page[0] = value;
      seen.add(page);
      if (seen.size === 40) {
        let expected = value - 40;
        for (const held of seen) { if (held[0] !== ++expected) emit(value); memory.free(held); }
        seen.clear();
      }`,
    hoard: 'memory.allocate(Uint8Array, 1 << 20);',
  }).map(([name, body]) => [name, moduleOf(body)]),
);

export function series(start, count, step = 1) {
  const range = { min: -(2n ** 31n), max: 2n ** 31n - 1n };
  const columns = [{ name: 'n', type: INTEGER, shape: INT32, range }];
  const source = seriesSource(INTEGER, BigInt(start), BigInt(step), count);
  return {
    kind: 'scan',
    scan: source.planScan({ columns, filters: [] }).spec,
    keyed: [],
    hints: {},
  };
}

export function saved(buffer, part = 'local', wholeBuckets = false) {
  return { kind: 'buffer', read: { buffer, part }, wholeBuckets };
}

export function save(buffer, partitionBy = []) {
  return { kind: 'save', buffer, shapes: [INT32], partitionBy };
}

export function returned(options = {}) {
  return { kind: 'return', channel: 0, shapes: [INT32], order: [], ...options };
}

export function tableOf(buffer, part = 'local') {
  const keys = [{ column: 0, nullsMatch: false }];
  const flags = { mayIndexDirectly: true, nullRow: false, tracksMatches: true };
  return { id: 1, read: { buffer, part }, shapes: [INT32], keys, ...flags };
}

export function segment(codeHash, source, sink, more = {}) {
  return { codeHash, source, sink, constants: [], tables: [], keyFilters: [], after: [], ...more };
}

export function taskOf(query, stream, segments, more = {}) {
  return {
    query,
    stream,
    segments: segments.map((each, id) => ({ id, ...each })),
    ...{ nodes: ['0'], self: 0, uploads: [], release: [], progressMs: 200 },
    ...{ settings: DEFAULT_SCAN_SETTINGS, limits: { grantBytes: 0 }, secrets: [], ...more },
  };
}

export function fetchReturn(executor, { query, stream }, signal = new AbortController().signal) {
  return executor.serve({ kind: 'return', query, stream, channel: 0 }, signal);
}

/** Runs a stream as the leader would: its report, its values, and those of each morsel. */
export async function runTask(executor, task) {
  const morsels = new Map();
  const parts = [];
  const read = async () => {
    for await (const { batch, morsel } of fetchReturn(executor, task)) {
      const values = [...decodeBatch(batch, HEAP).columns[0].values];
      morsels.set(morsel, (morsels.get(morsel) ?? []).concat(values));
      parts.push(values);
    }
  };
  const [, report] = await Promise.all([read(), executor.run(task, CODE)]);
  return { report, values: parts.flat(), morsels };
}

export const sortedText = (values) => Int32Array.from(values).sort().join();

export const countFrom = (start, count, step = 1) =>
  Array.from({ length: count }, (_, at) => start + at * step);
