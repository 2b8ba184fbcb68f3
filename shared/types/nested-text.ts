// The text of nested values, as DuckDB has it: [1, 2], {'a': 1} and {k=v}.

import { invalidText } from '../errors/data-errors.ts';
import { entriesOf, itemType } from './nested-datums.ts';
import { isNested, type NestedType, type StructType, typeName } from './sql-type.ts';
import { fieldIndex } from './widen.ts';

/** The text of each item, in the order of `unpackNested`; null for NULL. */
type ItemTexts = (string | null)[];

const NEEDS_QUOTES = /^(null)?$|^[ \t-\r]|[ \t-\r]$|["'(),:=[\]{}\\]/i;
const BLANKS_AROUND = /^[ \t-\r]+|(?<![ \t-\r])[ \t-\r]+$/g;

export function joinItems(texts: ItemTexts, type: NestedType): string {
  const items = texts.map((text, index) => {
    if (text === null) return 'NULL';
    return !isNested(itemType(type, index)) && NEEDS_QUOTES.test(text) ? quote(text) : text;
  });
  if (type.kind === 'list') return `[${items.join(', ')}]`;
  const members =
    type.kind === 'struct'
      ? items.map((item, index) => `${quote(type.fields[index].name)}: ${item}`)
      : entriesOf(items).map((entry) => entry.join('='));
  return `{${members.join(', ')}}`;
}

function quote(text: string): string {
  return `'${text.replace(/['\\]/g, '\\$&')}'`;
}

/**
 * Inverts `joinItems`. Double quotes will do too, a list may be in PostgreSQL's braces, and a struct
 * may leave out or reorder fields.
 */
export function splitItems(text: string, type: NestedType): ItemTexts {
  const whole = text.trim();
  const [open, close] = type.kind === 'list' && whole[0] === '[' ? '[]' : '{}';
  const inside = whole[0] === open && whole.at(-1) === close ? whole.slice(1, -1) : undefined;
  const marks = { list: ',', struct: ':,', map: '=,' }[type.kind];
  const pieces = inside === undefined ? undefined : cut(inside, marks);
  const texts = pieces && type.kind === 'struct' ? inFieldOrder(pieces, type) : pieces?.map(textOf);
  if (!texts) throw invalidText(text, typeName(type));
  return texts;
}

/** Cuts at each of `marks` in turn, outside quotes and brackets. Undefined if it is malformed. */
export function cut(text: string, marks: string): string[] | undefined {
  if (text.trim() === '') return [];
  const pieces: string[] = [];
  let [start, depth, openQuote] = [0, 0, ''];
  for (let at = 0; at < text.length && depth >= 0; at++) {
    const char = text[at];
    if (openQuote) {
      if (char === '\\') at++;
      else if (char === openQuote) openQuote = '';
    } else if (char === "'" || char === '"') openQuote = char;
    else if ('[{('.includes(char)) depth++;
    else if (']})'.includes(char)) depth--;
    else if (depth === 0 && char === marks[pieces.length % marks.length]) {
      pieces.push(text.slice(start, at));
      start = at + 1;
    }
  }
  pieces.push(text.slice(start));
  const isWhole = depth === 0 && !openQuote && pieces.length % marks.length === 0;
  return isWhole ? pieces.map((piece) => piece.replace(BLANKS_AROUND, '')) : undefined;
}

function textOf(piece: string): string | null {
  return /^null$/i.test(piece) ? null : unquote(piece);
}

function unquote(piece: string): string {
  const isQuoted = /^["']/.test(piece) && piece.at(-1) === piece[0];
  return isQuoted ? piece.slice(1, -1).replace(/\\(["'\\])/g, '$1') : piece;
}

function inFieldOrder(pieces: readonly string[], type: StructType): ItemTexts | undefined {
  const given = new Map(
    entriesOf(pieces).map(([key, item]) => [fieldIndex(type, unquote(key)), item]),
  );
  if (given.has(-1) || 2 * given.size < pieces.length) return undefined;
  return type.fields.map((_, index) => textOf(given.get(index) ?? 'null'));
}
