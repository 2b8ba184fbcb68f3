import { defined } from '../../../shared/errors/assert.ts';
import type { Slot } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import type { Row } from '../values/evaluate.ts';
import { loadValue, type VectorRef } from '../values/storage.ts';

/**
 * How the positions of a batch map to the rows of some vectors. Steps pass on these maps and copy
 * no value, so a column is first read where it is used.
 */
export type Frame =
  | { readonly kind: 'indexed'; readonly indexes: Code }
  /** Position `k` is row `first + k`. */
  | { readonly kind: 'run'; readonly first?: Code };

export interface BatchColumn extends VectorRef {
  readonly frame: Frame;
}

export type Columns = ReadonlyMap<Slot, BatchColumn>;

/** One batch on its way through a segment. Its fragments are in the driver's scope. */
export interface Rows {
  readonly count: Code;
  readonly columns: Columns;
}

/** A row of a batch, inside a kernel. */
export interface BatchRow extends Row {
  /** The row of a frame's vectors that this is. */
  indexIn(frame: Frame): Code;
}

function indexAt(code: Kernel, frame: Frame, position: Code): Code {
  if (frame.kind === 'indexed') {
    return code.constant('row', js`${code.parameter('indexes', frame.indexes)}[${position}]`);
  }
  if (!frame.first) return position;
  return code.constant('row', js`(${code.parameter('first', frame.first)} + ${position}) | 0`);
}

/** The row at a position. `known` gives the rows of frames that are not part of the batch yet. */
export function rowAt(
  code: Kernel,
  columns: Columns,
  position: Code,
  known?: ReadonlyMap<Frame, Code>,
): BatchRow {
  // A kernel may hold several rows over the same columns, so each row has keys of its own.
  const keys = new Map<Frame | Slot, object>();
  const remember = <T>(thing: Frame | Slot, compute: () => T): T => {
    const key = keys.get(thing) ?? {};
    keys.set(thing, key);
    return code.remember(key, compute);
  };
  const indexIn = (frame: Frame) =>
    known?.get(frame) ?? remember(frame, () => indexAt(code, frame, position));
  const locate = (slot: Slot) => {
    const ref = columnAt(columns, slot);
    return { ref, index: indexIn(ref.frame) };
  };
  const load = (slot: Slot) =>
    remember(slot, () => {
      const { ref, index } = locate(slot);
      return loadValue(code, ref, index);
    });
  return { code, indexIn, locate, load };
}

export function columnAt(columns: Columns, slot: Slot): BatchColumn {
  return defined(columns.get(slot), `column in slot ${slot}`);
}

export function forEachRow(
  code: Kernel,
  rows: Rows,
  body: (row: BatchRow, position: Code) => void,
): void {
  const end = code.rows(rows.count);
  code.forRange('at', { end }, (position) => body(rowAt(code, rows.columns, position), position));
}

const UNROLLED_ROWS = 4;

/** For a body so short that V8's own work at each turn of a loop would be much of its time. */
export function forEachRowUnrolled(code: Kernel, rows: Rows, body: (row: BatchRow) => void): void {
  const end = code.rows(rows.count);
  // The second loop always gets a row, so that it has feedback before the kernel is optimised.
  const rest = code.constant('rest', js`Math.max(${end} - 1, 0) & ${-UNROLLED_ROWS}`);
  code.forRange('at', { end: rest, step: UNROLLED_ROWS }, (first) => {
    for (let offset = 0; offset < UNROLLED_ROWS; offset++) {
      body(rowAt(code, rows.columns, js`(${first} + ${offset}) | 0`));
    }
  });
  code.forRange('at', { start: rest, end }, (position) =>
    body(rowAt(code, rows.columns, position)),
  );
}
