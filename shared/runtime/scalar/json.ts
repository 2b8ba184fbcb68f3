// JSON held as text. `findJson` checks a whole document and leaves a cursor on one value, which the
// other routines read before the next document is looked at.

import { ShoalError } from '../../errors/shoal-error.ts';
import { JsonCursor } from '../../formats/json/json-cursor.ts';
import { BACKSLASH, QUOTE, SPACE } from '../../formats/text/ascii.ts';
import { type Fault, FaultError } from '../../formats/text/fault.ts';
import { PADDING, Passage } from '../../formats/text/passage.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import { MAX_TYPE_DEPTH } from '../../types/sql-type.ts';
import type { JsonSteps } from './json-path.ts';
import { TextBuffer } from './text-buffer.ts';
import { countCharacters, decodeText } from './utf8.ts';

const ABSENT = -1;
const QUOTED_CHARACTERS = 60;

function cursorWithRoom(size: number): JsonCursor {
  return new JsonCursor(new Passage(new Uint8Array(size + PADDING), size, true), false);
}

/** Each document is copied here, since the cursor needs a byte that stops it at the end. */
let shared = cursorWithRoom(4096);
const unescaped = new TextBuffer();

function load(bytes: Uint8Array, start: number, end: number): JsonCursor {
  const length = end - start;
  if (length >= shared.passage.length) shared = cursorWithRoom(2 * length);
  shared.bytes.set(bytes.subarray(start, end));
  shared.bytes[length] = 0;
  shared.moveTo(0);
  return shared;
}

/** Undefined if the path leads nowhere or, with `nullIfInvalid`, if the text is not JSON. */
export function findJson(
  bytes: Uint8Array,
  start: number,
  end: number,
  steps: JsonSteps,
  nullIfInvalid: number,
): JsonCursor | undefined {
  const cursor = load(bytes, start, end);
  try {
    const found = seek(cursor, steps, 0);
    if (cursor.at < end - start) throw cursor.unexpected('nothing after the value');
    if (found === ABSENT) return undefined;
    cursor.moveTo(found);
    return cursor;
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    const { condition, message } = error.fault;
    if (condition === 'programLimitExceeded') throw new ShoalError(condition, `JSON ${message}`);
    if (nullIfInvalid) return undefined;
    throw invalidJson(error.fault, bytes.subarray(start, end));
  }
}

function invalidJson({ at, message }: Fault, text: Uint8Array): ShoalError {
  const cause = at < text.length ? message : message.replace(/found .*/, 'found the end');
  const beginning = decodeText(text, 0, Math.min(text.length, QUOTED_CHARACTERS));
  const quoted = text.length > QUOTED_CHARACTERS ? `${beginning}...` : beginning;
  const place = `character ${countCharacters(text, 0, at) + 1} of '${quoted}'`;
  return new ShoalError('invalidTextRepresentation', `${cause}, at ${place}`, {
    hint: 'is_valid_json(x) tells which values are JSON.',
  });
}

/** Passes a value, and gives where the rest of the path leads in it. Of equal keys the last counts. */
function seek(cursor: JsonCursor, steps: JsonSteps, depth: number): number {
  const { at, kind } = cursor;
  if (depth === steps.length || depth === MAX_TYPE_DEPTH) {
    cursor.skipValue(depth);
    return depth === steps.length ? at : ABSENT;
  }
  const { key, index } = steps[depth];
  let found = ABSENT;
  if (kind === 'object' && key) {
    for (let more = cursor.enter(); more; more = cursor.nextMember()) {
      cursor.key();
      if (isKey(cursor, key)) found = seek(cursor, steps, depth + 1);
      else cursor.skipValue(depth + 1);
    }
  } else if (kind === 'array' && index !== undefined) {
    let before = index < 0 ? countElements(cursor, depth) + index : index;
    cursor.moveTo(at);
    for (let more = cursor.enter(); more; more = cursor.nextElement()) {
      if (before-- === 0) found = seek(cursor, steps, depth + 1);
      else cursor.skipValue(depth + 1);
    }
  } else cursor.skipValue(depth);
  return found;
}

function countElements(cursor: JsonCursor, depth: number): number {
  let count = 0;
  for (let more = cursor.enter(); more; more = cursor.nextElement(), count++) {
    cursor.skipValue(depth + 1);
  }
  return count;
}

function isKey(cursor: JsonCursor, key: Uint8Array): boolean {
  if (!cursor.hasEscapes) return isSame(cursor.bytes, cursor.textStart, cursor.textEnd, key);
  unescaped.length = 0;
  appendUnescaped(unescaped, cursor);
  return isSame(unescaped.bytes, 0, unescaped.length, key);
}

function isSame(bytes: Uint8Array, start: number, end: number, key: Uint8Array): boolean {
  if (end - start !== key.length) return false;
  for (let at = 0; at < key.length; at++) if (bytes[start + at] !== key[at]) return false;
  return true;
}

/** The string or key that the cursor last passed. */
function appendUnescaped(out: TextBuffer, cursor: JsonCursor): void {
  out.reserve(cursor.textEnd - cursor.textStart);
  try {
    out.length = cursor.unescape(out.bytes, out.length);
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    throw new ShoalError('invalidTextRepresentation', `invalid JSON: ${error.message}`);
  }
}

/** The value as it was written, but without white space. */
export function appendJson(out: TextBuffer, cursor: JsonCursor): void {
  const { at: start, bytes } = cursor;
  cursor.skipValue(0);
  out.reserve(cursor.end - start);
  const target = out.bytes;
  let to = out.length;
  for (let at = start, inString = false; at < cursor.end; at++) {
    const byte = bytes[at];
    if (byte === QUOTE) inString = !inString;
    if (inString || byte > SPACE) target[to++] = byte;
    if (byte === BACKSLASH) target[to++] = bytes[++at];
  }
  out.length = to;
}

/** The same, but a string gives its characters. */
export function appendJsonText(out: TextBuffer, cursor: JsonCursor): void {
  if (cursor.kind !== 'string') {
    appendJson(out, cursor);
    return;
  }
  cursor.skipString();
  appendUnescaped(out, cursor);
}

export function jsonArrayLength(cursor: JsonCursor): number {
  if (cursor.kind === 'array') return countElements(cursor, 0);
  throw new ShoalError('invalidParameterValue', `a JSON ${cursor.kind} has no array length`);
}

/** Other values than objects have none. */
export function writeJsonKeys(out: NestedWriter, cursor: JsonCursor): void {
  for (let more = cursor.kind === 'object' && cursor.enter(); more; more = cursor.nextMember()) {
    cursor.key();
    unescaped.length = 0;
    appendUnescaped(unescaped, cursor);
    out.writeBytes(unescaped.bytes, 0, unescaped.length);
    cursor.skipValue(0);
  }
}
