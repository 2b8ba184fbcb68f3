// What a table asks of its values besides their types, checked where their lines are still known.

import { isUtf8 } from 'node:buffer';
import { quoted } from '../../errors/data-errors.ts';
import type { Allocator } from '../../memory/allocator.ts';
import { endBeforeSpaces } from '../../runtime/scalar/constraints.ts';
import { decodeText, skipForward } from '../../runtime/scalar/utf8.ts';
import type { TextVector, Vector } from '../../vectors/vector.ts';
import { SPACE } from './ascii.ts';
import type { Passage } from './passage.ts';
import type { ColumnRules } from './reading.ts';
import type { Screen } from './screen.ts';
import { ABSENT, type Spans } from './spans.ts';

/** Refuses the values that are not UTF-8, and makes them NULL. */
export function screenBytes(passage: Passage, spans: Spans, slot: number, screen: Screen): void {
  const { cells, rows, stride } = spans;
  for (let row = 0, cell = 2 * slot; row < rows; row++, cell += stride) {
    const [at, end] = [cells[cell], cells[cell + 1]];
    if (at === ABSENT || isUtf8(passage.bytes.subarray(at, end))) continue;
    const value = passage.text(at, end);
    const message = `${quoted(value)} is not UTF-8`;
    screen.refuse(row, { at, value, condition: 'characterNotInRepertoire', message });
    cells[cell] = ABSENT;
  }
}

function isBlank(bytes: Uint8Array, start: number, end: number): boolean {
  for (let at = start; at < end; at++) if (bytes[at] > SPACE) return false;
  return true;
}

export const NULL_REFUSAL = 'the value is NULL, but the column is NOT NULL';

export function tooLongRefusal(value: string, length: number): string {
  return `${quoted(value)} is too long for the column's ${length} characters`;
}

function refuseLong(screen: Screen, row: number, value: string, length: number): void {
  const message = tooLongRefusal(value, length);
  screen.refuse(row, { at: 0, value, condition: 'stringDataRightTruncation', message });
}

/** Shortens the values in place. As in INSERT, spaces past the limit are dropped. */
function screenText(
  vector: TextVector,
  rows: number,
  { length = Infinity, truncates, trims, nullIf }: ColumnRules,
  screen: Screen,
  memory: Allocator,
): TextVector {
  const { bytes, offsets } = vector;
  let { validity } = vector;
  for (let row = 0, start = 0; row < rows; row++) {
    const next = offsets[row + 1];
    let end = trims ? endBeforeSpaces(bytes, start, next) : next;
    if (nullIf && (nullIf === 'blank' ? isBlank(bytes, start, next) : next === start)) {
      validity ??= memory.allocate(Uint8Array, rows).fill(1);
      validity[row] = 0;
      end = start;
    } else if (end - start > length) {
      const limit = skipForward(bytes, start, end, length);
      if (!truncates && screen.hasRoom && endBeforeSpaces(bytes, limit, end) > limit) {
        refuseLong(screen, row, decodeText(bytes, start, end), length);
      }
      end = limit;
    }
    const to = offsets[row];
    if (to !== start) bytes.copyWithin(to, start, end);
    offsets[row + 1] = to + end - start;
    start = next;
  }
  return { ...vector, validity };
}

export function screenVector(
  decoded: Vector,
  rows: number,
  rules: ColumnRules,
  screen: Screen,
  memory: Allocator,
): Vector {
  const edits = rules.length !== undefined || rules.trims || rules.nullIf !== undefined;
  const vector =
    edits && decoded.class === 'text' ? screenText(decoded, rows, rules, screen, memory) : decoded;
  const { validity } = vector;
  if (!rules.required || !validity) return vector;
  const fault = { at: 0, condition: 'notNullViolation', message: NULL_REFUSAL } as const;
  for (let row = 0; row < rows && screen.hasRoom; row++) {
    if (validity[row] === 0) screen.refuse(row, fault);
  }
  return vector;
}
