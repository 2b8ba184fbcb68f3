// A lowered kernel finds its inputs in a *frame*, with eight bytes for each: a number, or an array's
// address and length.

import { FIRST_ROWS, isAllValid } from '../../shared/runtime/compiled/columns.ts';
import { type Code, f64, i32 } from '../../shared/wasm/instructions.ts';
import { DOUBLE, WORD } from './numbers.ts';

export const INPUT_BYTES = 8;

export interface Elements {
  readonly sizeBits: number;
  readonly bits: number;
  load(address: Code): Code;
  store(address: Code, value: Code): Code;
}

export const ELEMENTS = {
  Int8Array: { sizeBits: 0, bits: 8, load: i32.load8Signed, store: i32.store8 },
  Uint8Array: { sizeBits: 0, bits: 9, load: i32.load8, store: i32.store8 },
  Int16Array: { sizeBits: 1, bits: 16, load: i32.load16Signed, store: i32.store16 },
  Uint16Array: { sizeBits: 1, bits: 17, load: i32.load16, store: i32.store16 },
  Int32Array: { sizeBits: 2, bits: WORD, load: i32.load, store: i32.store },
  Float64Array: { sizeBits: 3, bits: DOUBLE, load: f64.load, store: f64.store },
} as const satisfies Record<string, Elements>;

export type ArrayKind = keyof typeof ELEMENTS;

/** What a kernel is specialised to. `ones` and `sequence` are arrays that need not be read. */
export type Kind = ArrayKind | 'word' | 'double' | 'null' | 'ones' | 'sequence' | 'other';

export function isArrayKind(kind: string): kind is ArrayKind {
  return Object.hasOwn(ELEMENTS, kind);
}

/** Of anything but a number. */
export function kindOf(input: unknown): Kind {
  if (input === null) return 'null';
  if (input === FIRST_ROWS) return 'sequence';
  if (isAllValid(input)) return 'ones';
  const name = ArrayBuffer.isView(input) ? input.constructor.name : '';
  return isArrayKind(name) ? name : 'other';
}
