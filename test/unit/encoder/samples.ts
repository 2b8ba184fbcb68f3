// Seeded columns of every type, and the files that the encoder makes of them.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { defineField } from '../../../shared/formats/iceberg/fields.ts';
import { ParquetEncoder } from '../../../shared/formats/parquet/write/parquet-encoder.ts';
import { packNested } from '../../../shared/types/nested-datums.ts';
import { clampRange, rangeOfType } from '../../../shared/types/range.ts';
import * as types from '../../../shared/types/sql-type.ts';
import { CLASS_RANGES, classOf } from '../../../shared/types/value-class.ts';
import { sliceBatch } from '../../../shared/vectors/slice.ts';
import { tempDir } from '../../harness/temp.ts';
import { batchOf } from '../engine/arbitraries.ts';

export const FLAT_TYPES = [
  ...[types.BOOLEAN, types.SMALLINT, types.INTEGER, types.BIGINT, types.REAL, types.DOUBLE],
  ...[types.decimal(9, 2), types.decimal(18, 4), types.decimal(19, 0), types.decimal(38, 10)],
  ...[types.VARCHAR, types.BLOB, types.UUID, types.DATE, types.TIME, types.TIMESTAMP],
  ...[types.TIMESTAMPTZ, types.TIMESTAMP_NS, types.INTERVAL],
];

const list = (element) => ({ kind: 'list', element });
const struct = (...parts) => ({
  kind: 'struct',
  fields: parts.map((type, at) => ({ name: `f${at}`, type })),
});
export const NESTED_TYPES = [
  list(types.BIGINT),
  list(list(types.VARCHAR)),
  struct(...FLAT_TYPES.filter(({ kind }) => kind !== 'interval')),
  list(struct(types.INTERVAL, list(types.decimal(38, 0)), struct(types.BOOLEAN))),
  { kind: 'map', key: types.INTEGER, value: list(types.DOUBLE) },
];

/** Years 1 to 9999, which every reader can print. */
const DAYS = { min: -719_162n, max: 2_932_896n };
const MICROS = { min: DAYS.min * 86_400_000_000n, max: DAYS.max * 86_400_000_000n };
const PRINTABLE = {
  date: DAYS,
  time: { min: 0n, max: 86_399_999_999n },
  timestamp: MICROS,
  timestamptz: MICROS,
  timestamp_ns: { min: -(2n ** 62n), max: 2n ** 62n },
};
const FLOATS = [0, -0, Infinity, -Infinity, 2 ** -149, -1.5];
const STEMS = ['', '', 'a', 'ab ', 'x'.repeat(62), '\u{10ffff}'.repeat(17), '\ud7ff'.repeat(30)];
const BYTES = [0, 1, 2, 0x61, 0x80, 0xff];
const LETTERS = ['a', 'b', 'z', 'é', '\uff5e', '😀'];

function exactValue({ min, max }, next) {
  if (next(20) === 0) return next(2) ? min : max;
  let bits = 0n;
  for (let left = max - min; left > 0n; left >>= 30n) bits = (bits << 30n) | BigInt(next(2 ** 30));
  return min + (bits % (max - min + 1n));
}

function nestedItems(type, next) {
  // Inside a nested value, DuckDB spells a whole float its own way.
  const value = (part) => (types.isFloat(part) ? next(1000) - 499.5 : randomValue(part, next));
  const item = (part) => (next(5) === 0 ? null : value(part));
  if (type.kind === 'struct') return type.fields.map((field) => item(field.type));
  return Array.from({ length: next(4) }, (_, at) =>
    type.kind === 'list' ? [item(type.element)] : [BigInt(at), item(type.value)],
  ).flat();
}

export function randomValue(type, next, valueClass = classOf(type)) {
  const some = (length, item) => Array.from({ length }, item);
  if (types.isNested(type)) return packNested(nestedItems(type, next), type);
  if (types.isExact(type)) {
    const range = PRINTABLE[type.kind] ?? rangeOfType(type);
    return exactValue(clampRange(range, CLASS_RANGES[valueClass]), next);
  }
  switch (type.kind) {
    case 'varchar':
      return STEMS[next(STEMS.length)] + some(next(7), () => LETTERS[next(6)]).join('');
    case 'blob':
      return Uint8Array.from([
        ...some(next(3) * 32, () => 255),
        ...some(next(4), () => BYTES[next(6)]),
      ]);
    case 'uuid':
      return Uint8Array.from(some(16, () => next(256)));
    case 'interval':
      return { months: 12 * next(3), days: next(50), micros: next(10 ** 9) * 1000 };
    default:
      return next(10) === 0 ? FLOATS[next(FLOATS.length)] : (next(2 ** 20) - 2 ** 19) / 8;
  }
}

/** Columns that suit each way of encoding: they differ in repeats, runs and NULLs. */
export const PATTERNS = {
  distinct: (rows, value) => Array.from({ length: rows }, value),
  'repeats with NULLs'(rows, value, next) {
    const domain = [null, ...Array.from({ length: 1 + next(rows >> 3 || 1) }, value)];
    return Array.from({ length: rows }, () => domain[next(domain.length)]);
  },
  runs(rows, value, next) {
    const runs = Array.from({ length: rows }, (_, at) => at).filter(() => next(40) === 0);
    const column = Array(rows).fill(null);
    for (const start of runs) column.fill(next(4) === 0 ? null : value(), start, start + 200);
    return column;
  },
  'distinct with NULLs': (rows, value, next) =>
    Array.from({ length: rows }, () => (next(3) === 0 ? null : value())),
};

export function sampleColumn(type, pattern, rows, next, valueClass = classOf(type)) {
  const values = PATTERNS[pattern](rows, () => randomValue(type, next, valueClass), next);
  return { type, class: valueClass, values };
}

/** Columns are named c0, c1 and so on. A flat column's field id is one more, if none is nested. */
export function encodeFile(columns, { groupRows = Infinity, coded = false, ...format } = {}) {
  let id = 0;
  const fields = columns.map((column, at) => ({
    ...defineField(`c${at}`, column.type, column.required ?? false, () => ++id),
    ...(column.id && { id: column.id }),
  }));
  const shapes = columns.map((column) => ({ class: column.class ?? classOf(column.type) }));
  const rows = columns[0].values.map((_, row) => columns.map(({ values }) => values[row]));
  const batch = batchOf({ shapes, rows, coded });
  const defaults = { kind: 'parquet', codec: 'snappy', iceberg: false, sortedBy: [], indexes: [] };
  const encoder = new ParquetEncoder({ fields, format: { ...defaults, ...format } });
  const written = [];
  for (let start = 0; start < batch.rows; start += groupRows) {
    const steps = encoder.encode(sliceBatch(batch, start, Math.min(batch.rows, start + groupRows)));
    let step = steps.next();
    while (!step.done) step = steps.next();
    written.push(...step.value);
  }
  const { pieces, metrics } = encoder.finish();
  const bytes = Buffer.concat([...written, ...pieces]);
  const path = join(tempDir(), 'data.parquet');
  writeFileSync(path, bytes);
  return { path, bytes, metrics };
}
