import { deflateRawSync, inflateRawSync } from 'node:zlib';
import { ShoalError } from '../errors/shoal-error.ts';
import type { Field } from '../formats/iceberg/model.ts';
import type { Datum } from '../types/datum.ts';
import { isBytes } from '../types/sql-type.ts';
import type { Batch } from '../vectors/vector.ts';
import { type ColumnSketch, familyOf, mergeColumns, sketchColumn } from './column-sketch.ts';
import { valueOfKey } from './common-values.ts';
import { countDistinct } from './distinct-count.ts';

/** What is known of some rows of a table, in a bounded size. Plain data, and only ever an estimate. */
export interface TableSketch {
  readonly rows: number;
  /** By field id. */
  readonly columns: ReadonlyMap<number, ColumnSketch>;
}

interface ColumnEstimates {
  readonly distinctCount?: number;
  readonly meanBytes?: number;
  /** The commonest first, each with its share of all rows. */
  readonly commonValues?: readonly { readonly value: Datum; readonly share: number }[];
}

const EMPTY_SKETCH: TableSketch = { rows: 0, columns: new Map() };

/** Common values are sought in about this many of the first rows, and then in one row of so many. */
const SAMPLE = { rows: 2048, maxStep: 256 };
/** A count that comes within three standard errors of the number of values is taken for it. */
const UNIQUE_SHARE = 0.9;
/** Below this share, a count may be the sample's noise. */
const MIN_COMMON_SHARE = 1 / 200;
/** It covers the layout, the registers and the hashes. */
const VERSION = '1';
/** Turns a register's rank into a letter. */
const RANK_BASE = 'A'.charCodeAt(0);

type StoredColumn = Omit<ColumnSketch, 'registers' | 'common'> & {
  readonly id: number;
  readonly registers: string;
  readonly common: [string, number][];
};

/** Sketches rows as they are written. */
export class Sketcher {
  private sketch = EMPTY_SKETCH;

  constructor(private readonly fields: readonly Field[]) {}

  add({ rows, columns }: Batch): void {
    if (rows === 0) return;
    const step = Math.min(SAMPLE.maxStep, Math.ceil((this.sketch.rows + rows) / SAMPLE.rows));
    const sketches = this.fields.map(
      ({ id, type }, index) => [id, sketchColumn(columns[index], rows, type, step)] as const,
    );
    this.sketch = mergeSketches(this.sketch, { rows, columns: new Map(sketches) });
  }

  finish(): TableSketch {
    return this.sketch;
  }
}

/** Of the rows of both. If a column's values changed their meaning between them, `b`'s count. */
export function mergeSketches(a: TableSketch, b: TableSketch): TableSketch {
  const columns = new Map(a.columns);
  for (const [id, column] of b.columns) {
    const known = columns.get(id);
    columns.set(id, known?.family === column.family ? mergeColumns(known, column) : column);
  }
  return { rows: a.rows + b.rows, columns };
}

export function estimatesOf(sketch: TableSketch, { id, type }: Field): ColumnEstimates {
  const column = sketch.columns.get(id);
  if (column?.family !== familyOf(type)) return {};
  const { values, bytes, registers, common } = column;
  const distinct = countDistinct(registers);
  return {
    distinctCount: distinct >= values * UNIQUE_SHARE ? values : Math.round(distinct),
    ...(isBytes(type) && values > 0 && { meanBytes: bytes / values }),
    commonValues: [...common]
      .filter(([, count]) => count > 1 && count >= sketch.rows * MIN_COMMON_SHARE)
      .sort(([, a], [, b]) => b - a)
      .map(([key, count]) => ({ value: valueOfKey(key, type), share: count / sketch.rows })),
  };
}

/** The version, a colon, and deflated JSON in base64: about 700 characters a column. */
export function encodeSketch({ rows, columns }: TableSketch): string {
  const stored = [...columns].map(([id, column]): StoredColumn => {
    const letters = Buffer.from(column.registers.map((rank) => rank + RANK_BASE));
    return { id, ...column, registers: letters.toString('latin1'), common: [...column.common] };
  });
  const packed = deflateRawSync(JSON.stringify({ rows, columns: stored }), { level: 1 });
  return `${VERSION}:${packed.toString('base64')}`;
}

export function decodeSketch(text: string): TableSketch {
  const [version, packed] = text.split(':');
  if (version !== VERSION) {
    const message = `the table's statistics have format ${version}, and this Shoal reads ${VERSION}`;
    throw new ShoalError('featureNotSupported', message);
  }
  const stored: { rows: number; columns: StoredColumn[] } = JSON.parse(
    inflateRawSync(Buffer.from(packed, 'base64')).toString(),
  );
  const columns = stored.columns.map(({ id, registers, common, ...totals }) => {
    const ranks = new Uint8Array(Buffer.from(registers, 'latin1')).map((code) => code - RANK_BASE);
    return [id, { ...totals, registers: ranks, common: new Map(common) }] as const;
  });
  return { rows: stored.rows, columns: new Map(columns) };
}
