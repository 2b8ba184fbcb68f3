import { TextBuffer } from '../../runtime/scalar/text-buffer.ts';
import { encodeText } from '../../runtime/scalar/utf8.ts';
import { isBareInJson, jsonOf } from '../../types/json-text.ts';
import { isFloat, isNested, type SqlType } from '../../types/sql-type.ts';
import { readDatum } from '../../vectors/datums.ts';
import type { Vector } from '../../vectors/vector.ts';
import type { Field } from '../iceberg/model.ts';
import { BACKSLASH, CLOSE_BRACE, LF, QUOTE, SPACE } from '../text/ascii.ts';
import { byteSet, holdsAny, type RowWriter, takeBack } from '../text/row-writer.ts';
import { type ValueWriter, valueWriter } from '../text/value-writer.ts';

const SPECIAL = byteSet([QUOTE, BACKSLASH, ...Array(SPACE).keys()]);
/** By a special byte, its spelling in a string. */
const ESCAPES = Array.from({ length: BACKSLASH + 1 }, (_, byte) =>
  JSON.stringify(String.fromCharCode(byte)).slice(1, -1),
);

function stringWriter(write: ValueWriter): ValueWriter {
  const spare = new TextBuffer();
  return (out, row) => {
    out.appendByte(QUOTE);
    const start = out.length;
    write(out, row);
    if (holdsAny(out, start, SPECIAL)) {
      takeBack(out, start, spare);
      for (let at = 0; at < spare.length; at++) {
        const byte = spare.bytes[at];
        if (SPECIAL[byte] === 0) out.appendByte(byte);
        else out.appendString(ESCAPES[byte]);
      }
    }
    out.appendByte(QUOTE);
  };
}

function jsonValueWriter(vector: Vector, type: SqlType): ValueWriter {
  if (isNested(type) || isFloat(type)) {
    return (out, row) => out.appendString(jsonOf(readDatum(vector, row, type), type));
  }
  const write = valueWriter(vector, type);
  return isBareInJson(type) ? write : stringWriter(write);
}

/** An object on each line. */
export function jsonWriter(fields: readonly Field[]): RowWriter {
  const keys = fields.map(({ name }, at) =>
    encodeText(`${at === 0 ? '{' : ','}${JSON.stringify(name)}:`),
  );
  return {
    begin() {},
    rowsOf({ columns }) {
      const writers = columns.map((vector, at) => jsonValueWriter(vector, fields[at].type));
      return (out, row) => {
        for (let column = 0; column < writers.length; column++) {
          out.append(keys[column], 0, keys[column].length);
          if (columns[column].validity?.[row] === 0) out.appendString('null');
          else writers[column](out, row);
        }
        out.appendByte(CLOSE_BRACE);
        out.appendByte(LF);
      };
    },
  };
}
