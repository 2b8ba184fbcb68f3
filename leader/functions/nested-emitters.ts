// Shapes of code that functions on lists, structs and maps generate.

import { isExact, isFloat, isNested } from '../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../codegen/fragments/code.ts';
import type { Kernel } from '../codegen/fragments/module.ts';
import { type Scalar, textScalar } from '../codegen/values/scalar.ts';
import type { CallSite, Operand } from './definition.ts';
import { spread } from './emitters.ts';

/** An empty writer of this call site's own. */
export function emptyWriter(code: Kernel): Code {
  const writer = code.once('writer', js`new ${rt.NestedWriter}()`);
  code.assign(js`${writer}.length`, 0);
  return writer;
}

/** The list, struct or map of the items that `write` writes. */
export function builtNested(code: Kernel, write: (writer: Code) => void): Scalar {
  const writer = emptyWriter(code);
  code.run(js`${writer}.open()`);
  write(writer);
  code.run(js`${writer}.close()`);
  return textScalar({ bytes: js`${writer}.bytes`, start: js`0`, end: js`${writer}.length` });
}

/** An emitter that hands a writer and the arguments to a routine that writes the result's items. */
export function writingItems(routine: Code): (site: CallSite) => Scalar {
  return ({ code, args }) =>
    builtNested(code, (writer) => code.run(js`${routine}(${writer}, ${spread(args)})`));
}

/** Writes an operand that is known not to be NULL. */
export function writeItem(code: Kernel, writer: Code, item: Operand): void {
  code.run(js`${writer}.${methodFor(item)}(${list(item.parts)})`);
}

export function writeItemOrNull(code: Kernel, writer: Code, item: Operand): void {
  const write = () => writeItem(code, writer, item);
  if (item.valid) code.when(item.valid, write, () => code.run(js`${writer}.writeNull()`));
  else write();
}

function methodFor(item: Operand): Code {
  if (item.class === 'int128') return js`writeBigInt`;
  if (item.class === 'int64') return js`writeInt64`;
  if (item.class === 'interval') return js`writeInterval`;
  if (isExact(item.type)) return js`writeInteger`;
  if (isFloat(item.type)) return js`writeFloat`;
  return isNested(item.type) ? js`writeEncoded` : js`writeBytes`;
}
