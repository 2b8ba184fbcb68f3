import { MAX_TYPE_DEPTH } from '../../types/sql-type.ts';
import {
  BACKSLASH,
  CLOSE_BRACE,
  CLOSE_BRACKET,
  COLON,
  COMMA,
  CR,
  isDigit,
  LF,
  MINUS,
  OPEN_BRACE,
  OPEN_BRACKET,
  PLUS,
  POINT,
  QUOTE,
  SPACE,
  startsWith,
  TAB,
  ZERO,
} from '../text/ascii.ts';
import { type FaultError, faultAt, malformed } from '../text/fault.ts';
import type { Passage } from '../text/passage.ts';

export type JsonKind = 'object' | 'array' | 'string' | 'number' | 'boolean' | 'null';

const LETTER_E = 0x65;
const LETTER_U = 0x75;
const LOWER_CASE = 0x20;
/** Python writes the last three, though JSON has no such numbers. */
const WORDS = ['null', 'true', 'false', 'NaN', 'Infinity', '-Infinity'].map((word) =>
  new TextEncoder().encode(word),
);
/** By the byte after a backslash, the byte that they stand for, or 0. */
const ESCAPED = new Uint8Array(256);
for (const pair of ['""', '\\\\', '//', 'b\b', 'f\f', 'n\n', 'r\r', 't\t']) {
  ESCAPED[pair.charCodeAt(0)] = pair.charCodeAt(1);
}
const OPENERS = new Map<string, JsonKind>([
  ['{', 'object'],
  ['[', 'array'],
  ['"', 'string'],
  ['t', 'boolean'],
  ['f', 'boolean'],
  ['n', 'null'],
]);
const KINDS = Array.from(
  { length: 256 },
  (_, byte) => OPENERS.get(String.fromCharCode(byte)) ?? 'number',
);

/** What a value is, by its first byte. */
export function kindOf(byte: number): JsonKind {
  return KINDS[byte];
}

/** The code unit that four hexadecimal digits spell, or NaN. */
function unitAt(bytes: Uint8Array, start: number): number {
  let unit = 0;
  for (let at = start; at < start + 4; at++) {
    const letter = (bytes[at] | LOWER_CASE) - 0x61;
    if (isDigit(bytes[at])) unit = unit * 16 + bytes[at] - ZERO;
    else if (letter >= 0 && letter < 6) unit = unit * 16 + 10 + letter;
    else return Number.NaN;
  }
  return unit;
}

/** Walks JSON text and checks it. Each move ends on the next byte that is not white space. */
export class JsonCursor {
  at = 0;
  /** Where the last value or key ended. */
  end = 0;
  /** What lies between the quotes of the last string or key. */
  textStart = 0;
  textEnd = 0;
  hasEscapes = false;
  readonly bytes: Uint8Array;

  /** Where each record is a line, a line feed is no white space. */
  constructor(
    readonly passage: Passage,
    private readonly byLine: boolean,
  ) {
    this.bytes = passage.bytes;
  }

  get kind(): JsonKind {
    return KINDS[this.bytes[this.at]];
  }

  moveTo(from: number): void {
    const { bytes } = this;
    let at = from;
    this.end = from;
    for (let byte = bytes[at]; byte <= SPACE; byte = bytes[++at]) {
      if (byte !== SPACE && byte !== TAB && byte !== CR && (byte !== LF || this.byLine)) break;
    }
    this.at = at;
  }

  accept(byte: number): boolean {
    if (this.bytes[this.at] !== byte) return false;
    this.moveTo(this.at + 1);
    return true;
  }

  /** Enters an object or an array. False if it is empty, and so has been left again. */
  enter(): boolean {
    const closer = this.bytes[this.at] === OPEN_BRACE ? CLOSE_BRACE : CLOSE_BRACKET;
    this.moveTo(this.at + 1);
    return !this.accept(closer);
  }

  /** After a member: whether another follows. If none does, the object has been left. */
  nextMember(): boolean {
    if (this.accept(COMMA)) return true;
    if (this.accept(CLOSE_BRACE)) return false;
    throw this.unexpected('"," or "}"');
  }

  nextElement(): boolean {
    if (this.accept(COMMA)) return true;
    if (this.accept(CLOSE_BRACKET)) return false;
    throw this.unexpected('"," or "]"');
  }

  /** Passes a key and its colon. */
  key(): void {
    if (this.bytes[this.at] !== QUOTE) throw this.unexpected('a key in double quotes');
    this.skipString();
    if (!this.accept(COLON)) throw this.unexpected('":"');
  }

  /** `depth` is how many objects and arrays lie around the value. */
  skipValue(depth: number): void {
    const byte = this.bytes[this.at];
    if (byte === QUOTE) this.skipString();
    else if (byte !== OPEN_BRACE && byte !== OPEN_BRACKET) this.skipScalar();
    else if (depth >= MAX_TYPE_DEPTH) {
      const message = `objects and arrays are nested more than ${MAX_TYPE_DEPTH} deep`;
      throw faultAt(this.at, 'programLimitExceeded', message);
    } else if (this.enter()) {
      do {
        if (byte === OPEN_BRACE) this.key();
        this.skipValue(depth + 1);
      } while (byte === OPEN_BRACE ? this.nextMember() : this.nextElement());
    }
  }

  skipString(): void {
    const { bytes } = this;
    let at = this.at + 1;
    this.textStart = at;
    this.hasEscapes = false;
    for (let byte = bytes[at]; byte !== QUOTE; byte = bytes[++at]) {
      if (byte === BACKSLASH) {
        this.hasEscapes = true;
        const letter = bytes[++at];
        const isKnown = letter === LETTER_U ? unitAt(bytes, at + 1) >= 0 : ESCAPED[letter] > 0;
        if (!isKnown) throw malformed(at - 1, 'invalid JSON: a backslash begins no escape');
      } else if (byte < SPACE) {
        this.at = at;
        throw this.unexpected('the closing quote of a string');
      }
    }
    this.textEnd = at;
    this.moveTo(at + 1);
  }

  /** Writes the last string's characters to `target`, which may be where they are. Gives their end. */
  unescape(target: Uint8Array, start: number): number {
    const { bytes, textEnd } = this;
    let to = start;
    for (let at = this.textStart; at < textEnd; at++) {
      if (bytes[at] !== BACKSLASH) target[to++] = bytes[at];
      else if (bytes[++at] !== LETTER_U) target[to++] = ESCAPED[bytes[at]];
      else {
        let point = unitAt(bytes, at + 1);
        at += 4;
        if (point >> 11 === 0x1b) {
          const isPair =
            point < 0xdc00 && bytes[at + 1] === BACKSLASH && bytes[at + 2] === LETTER_U;
          const low = isPair ? unitAt(bytes, at + 3) : 0;
          if (low >> 10 !== 0x37)
            throw malformed(at - 5, 'a string holds half of a surrogate pair');
          point = 0x10000 + ((point & 0x3ff) << 10) + (low & 0x3ff);
          at += 6;
        }
        to = writeUtf8(point, target, to);
      }
    }
    return to;
  }

  /** The last string or key. */
  text(): string {
    if (!this.hasEscapes) return this.passage.text(this.textStart, this.textEnd);
    const target = Buffer.allocUnsafe(this.textEnd - this.textStart);
    return target.toString('utf8', 0, this.unescape(target, 0));
  }

  unexpected(wanted: string): FaultError {
    const { at, passage, byLine } = this;
    const isBreak = this.bytes[at] === LF;
    const [character] = passage.text(at, at + 4);
    const other = isBreak ? 'a line break' : JSON.stringify(character);
    const found = at >= passage.length ? 'the end of the file' : other;
    const hint =
      byLine && isBreak && at < passage.length
        ? "If records may span lines, give format = 'unstructured'."
        : undefined;
    return malformed(
      Math.min(at, passage.length),
      `invalid JSON: expected ${wanted}, but found ${found}`,
      hint,
    );
  }

  private skipScalar(): void {
    const { bytes } = this;
    const start = this.at;
    let at = bytes[start] === MINUS ? start + 1 : start;
    if (!isDigit(bytes[at])) {
      for (const word of WORDS) {
        if (!startsWith(bytes, start, word)) continue;
        this.moveTo(start + word.length);
        return;
      }
      throw this.unexpected('a value');
    }
    at = bytes[at] === ZERO ? at + 1 : this.skipDigits(at);
    if (bytes[at] === POINT) at = this.skipDigits(at + 1);
    if ((bytes[at] | LOWER_CASE) === LETTER_E) {
      at = this.skipDigits(bytes[at + 1] === PLUS || bytes[at + 1] === MINUS ? at + 2 : at + 1);
    }
    if (isDigit(bytes[at])) throw malformed(start, 'invalid JSON: a number has a leading zero');
    this.moveTo(at);
  }

  private skipDigits(from: number): number {
    let at = from;
    while (isDigit(this.bytes[at])) at++;
    if (at > from) return at;
    this.at = at;
    throw this.unexpected('a digit');
  }
}

function writeUtf8(point: number, target: Uint8Array, start: number): number {
  const more = point < 0x80 ? 0 : point < 0x800 ? 1 : point < 0x10000 ? 2 : 3;
  target[start] = more === 0 ? point : (0xff80 >> more) | (point >> (6 * more));
  for (let k = 1; k <= more; k++) target[start + k] = 0x80 | ((point >> (6 * (more - k))) & 0x3f);
  return start + more + 1;
}
