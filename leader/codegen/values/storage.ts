import type { Shape } from '../../../shared/types/value-class.ts';
import { LAYOUTS } from '../../../shared/vectors/vector.ts';
import { type Code, js, list, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import { convert, inWords } from './scalar.ts';
import { type Value, validBit } from './value.ts';

/** A vector, as the caller of a kernel names it. */
export interface VectorRef extends Shape {
  readonly vector: Code;
  /** Compiled code writes it: it has no codes, and its contents change under the same name. */
  readonly written: boolean;
}

function elements(code: Kernel, ref: VectorRef, row: Code): Code[] {
  const values = code.parameter('values', js`${ref.vector}.values`);
  const stride = ref.class === 'text' ? 1 : LAYOUTS[ref.class].stride;
  if (stride === 1) return [js`${values}[${row}]`];
  return Array.from({ length: stride }, (_, part) => js`${values}[${row} * ${stride} + ${part}]`);
}

function validityAt(code: Kernel, ref: VectorRef, row: Code): Code {
  return js`${code.parameter('validity', js`${rt.validityOf}(${ref.vector})`)}[${row}]`;
}

/** The dictionary entry of a row of text. One kernel takes coded and plain vectors. */
export function entryOf(code: Kernel, ref: VectorRef, row: Code): Code {
  if (ref.written) return row;
  const codes = code.parameter('codes', js`${ref.vector}.codes`);
  return code.constant('entry', js`${codes} === null ? ${row} : ${codes}[${row}]`);
}

function loadParts(code: Kernel, ref: VectorRef, row: Code): Code[] {
  if (ref.class === 'int128') {
    const limbs = code.parameter('values', js`${ref.vector}.values`);
    return [code.constant('value', js`${rt.loadInt128}(${limbs}, ${row})`)];
  }
  if (ref.class !== 'text') return elements(code, ref, row).map((at) => code.constant('value', at));
  const entry = entryOf(code, ref, row);
  const offsets = code.parameter('offsets', js`${ref.vector}.offsets`);
  // A column's bytes move when it grows, which may happen inside this kernel.
  const bytes = ref.written
    ? code.constant('bytes', js`${code.parameter('column', ref.vector)}.bytes`)
    : code.parameter('bytes', js`${ref.vector}.bytes`);
  const start = code.constant('start', js`${offsets}[${entry}]`);
  return [bytes, start, code.constant('end', js`${offsets}[${entry} + 1]`)];
}

export function loadValid(code: Kernel, ref: VectorRef, row: Code): Code | undefined {
  return ref.nullable ? code.constant('valid', validityAt(code, ref, row)) : undefined;
}

export function loadValue(code: Kernel, ref: VectorRef, row: Code): Value {
  const value = {
    class: ref.class,
    parts: loadParts(code, ref, row),
    valid: loadValid(code, ref, row),
  };
  if (ref.class !== 'text') return value;
  const words = () =>
    ref.written
      ? js`${code.parameter('column', ref.vector)}.words`
      : code.parameter('words', js`${rt.wordsOf}(${ref.vector}.bytes)`);
  return { ...value, words };
}

export function storeValid(code: Kernel, ref: VectorRef, row: Code, valid: Code): void {
  if (ref.nullable) code.assign(validityAt(code, ref, row), valid);
}

export function storeValue(code: Kernel, ref: VectorRef, row: Code, value: Value): void {
  const { parts } = convert(value, ref.class);
  if (ref.class === 'text') {
    const column = code.parameter('column', ref.vector);
    if (value.words) code.run(js`${column}.putWords(${row}, ${list(inWords(value))})`);
    else code.run(js`${column}.put(${row}, ${list(parts)})`);
  } else if (ref.class === 'int128') {
    const limbs = code.parameter('values', js`${ref.vector}.values`);
    code.run(js`${rt.storeInt128}(${limbs}, ${row}, ${parts[0]})`);
  } else {
    for (const [part, at] of elements(code, ref, row).entries()) code.assign(at, parts[part]);
  }
  storeValid(code, ref, row, validBit(value));
}
