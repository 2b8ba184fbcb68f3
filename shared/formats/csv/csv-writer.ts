import { quoted } from '../../errors/data-errors.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import { TextBuffer } from '../../runtime/scalar/text-buffer.ts';
import { decodeText, encodeText } from '../../runtime/scalar/utf8.ts';
import type { Backslashing, CsvFormat, CsvQuoting, FileLayout } from '../../task/file-format.ts';
import type { Batch } from '../../vectors/vector.ts';
import { APOSTROPHE, BACKSLASH, CR, LF, QUOTE, SPACE, startsWith, TAB } from '../text/ascii.ts';
import { byteSet, holdsAny, type RowWriter, takeBack } from '../text/row-writer.ts';
import { valueWriter } from '../text/value-writer.ts';

/** Rewrites the field that lies from `start` on, if a reader would take it for something else. */
type Protect = (out: TextBuffer, start: number, column: string) => void;

/** A byte order mark starts so. */
const MARK_LEAD = 0xef;
/** What a load takes for NULL unless it is told otherwise. */
const USUAL_NULL = encodeText('\\N');
const LETTERS = new Map([
  [LF, 0x6e],
  [CR, 0x72],
  [TAB, 0x74],
]);

function isText(out: TextBuffer, start: number, text: Uint8Array): boolean {
  return out.length - start === text.length && startsWith(out.bytes, start, text);
}

function quoting({ delimiter, nullText }: CsvFormat, rules: CsvQuoting): Protect {
  const [quote, escaper] = [rules.quote.charCodeAt(0), rules.escape.charCodeAt(0)];
  const special = byteSet([quote, LF, CR, encodeText(delimiter)[0]]);
  const nullBytes = encodeText(nullText);
  const spare = new TextBuffer();
  return (out, start) => {
    const isPlain =
      !rules.quotesAll &&
      !holdsAny(out, start, special) &&
      !isText(out, start, nullBytes) &&
      (start === out.length || out.bytes[start] !== MARK_LEAD);
    if (isPlain) return;
    takeBack(out, start, spare);
    out.appendByte(quote);
    for (let at = 0; at < spare.length; at++) {
      const byte = spare.bytes[at];
      if (byte === quote || byte === escaper) out.appendByte(escaper);
      out.appendByte(byte);
    }
    out.appendByte(quote);
  };
}

function backslashing({ delimiter, nullText }: CsvFormat, rules: Backslashing): Protect {
  const hasLetters = rules.escapes === 'letters';
  const others = rules.isQuoted ? [QUOTE, APOSTROPHE] : hasLetters ? [TAB] : [];
  const special = byteSet([BACKSLASH, LF, CR, encodeText(delimiter)[0], ...others]);
  const nullBytes = encodeText(nullText);
  const spare = new TextBuffer();
  return (out, start) => {
    const looksNull =
      isText(out, start, nullBytes) || (!hasLetters && isText(out, start, USUAL_NULL));
    if (!looksNull && !holdsAny(out, start, special)) return;
    takeBack(out, start, spare);
    for (let at = 0; at < spare.length; at++) {
      const byte = spare.bytes[at];
      if (looksNull && at === 0 && hasLetters) {
        out.appendString(`\\${byte.toString(8).padStart(3, '0')}`);
      } else if (special[byte] !== 0 || (looksNull && !hasLetters && (byte & 0xc0) !== 0x80)) {
        out.appendByte(BACKSLASH);
        out.appendByte(hasLetters ? (LETTERS.get(byte) ?? byte) : byte);
      } else out.appendByte(byte);
    }
  };
}

/** Without escapes, a value that would end its field early cannot be written. */
function refusing({ delimiter }: CsvFormat, { isQuoted }: Backslashing): Protect {
  const special = byteSet(isQuoted ? [QUOTE] : [LF, CR, encodeText(delimiter)[0]]);
  const ends = [delimiter, '\n', '\r'].map((end) => (isQuoted ? `"${end}` : end));
  return (out, start, column) => {
    if (!holdsAny(out, start, special)) return;
    const text = decodeText(out.bytes, start, out.length);
    const tight = isQuoted && delimiter.charCodeAt(0) !== SPACE ? text.replace(/" +/g, '"') : text;
    const hasLateQuote = text.slice(0, text.lastIndexOf('"') + 1).search(/[\r\n]/) >= 0;
    if (!hasLateQuote && !ends.some((end) => tight.includes(end))) return;
    const message = `column "${column}": ${quoted(text)} holds a delimiter, a quote or a line break, and could not be read back`;
    throw new ShoalError('badCopyFileFormat', message, { hint: 'Add the option ESCAPE, or CSV.' });
  };
}

function protectorOf(format: CsvFormat): Protect {
  const { protection } = format;
  if (protection.kind === 'quoting') return quoting(format, protection);
  return (protection.escapes === 'none' ? refusing : backslashing)(format, protection);
}

export function csvWriter({ format, fields }: FileLayout<CsvFormat>): RowWriter {
  const protect = protectorOf(format);
  const [delimiter, nullText] = [format.delimiter, format.nullText].map(encodeText);
  const isQuoted = format.protection.kind === 'backslashing' && format.protection.isQuoted;
  const open = (out: TextBuffer, column: number) => {
    if (column > 0) out.append(delimiter, 0, delimiter.length);
    if (isQuoted) out.appendByte(QUOTE);
    return out.length;
  };
  return {
    begin(out) {
      if (!format.header) return;
      for (const [column, { name }] of fields.entries()) {
        const start = open(out, column);
        out.appendString(name);
        protect(out, start, name);
        if (isQuoted) out.appendByte(QUOTE);
      }
      out.appendByte(LF);
    },
    rowsOf({ columns }: Batch) {
      const writers = columns.map((vector, column) => valueWriter(vector, fields[column].type));
      return (out, row) => {
        for (let column = 0; column < writers.length; column++) {
          const start = open(out, column);
          if (columns[column].validity?.[row] === 0) out.append(nullText, 0, nullText.length);
          else {
            writers[column](out, row);
            protect(out, start, fields[column].name);
          }
          if (isQuoted) out.appendByte(QUOTE);
        }
        out.appendByte(LF);
      };
    },
  };
}
