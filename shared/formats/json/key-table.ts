import { quoted } from '../../errors/data-errors.ts';
import { encodeText } from '../../runtime/scalar/utf8.ts';
import { hashText } from '../../vectors/hash.ts';
import { startsWith } from '../text/ascii.ts';
import { type FaultError, malformed } from '../text/fault.ts';
import type { JsonCursor } from './json-cursor.ts';

export const UNKNOWN_KEY = -1;

/** Finds an object's keys among known ones, by their bytes. */
export class KeyTable {
  private readonly keys: readonly Uint8Array[];
  private readonly byHash = new Map<number, number[]>();
  private readonly folded: readonly string[] | undefined;

  constructor(
    private readonly names: readonly string[],
    ignoresCase = false,
  ) {
    this.folded = ignoresCase ? names.map((name) => name.toLowerCase()) : undefined;
    this.keys = names.map(encodeText);
    for (const [index, key] of this.keys.entries()) {
      const hash = hashText(key, 0, key.length) >> 2;
      this.byHash.set(hash, [...(this.byHash.get(hash) ?? []), index]);
    }
  }

  /** The place of the key that the cursor has just passed. Most often it follows the one before. */
  find(cursor: JsonCursor, previous: number): number {
    const place = this.findExactly(cursor, previous);
    if (place !== UNKNOWN_KEY || !this.folded) return place;
    return this.folded.indexOf(cursor.text().toLowerCase());
  }

  private findExactly(cursor: JsonCursor, previous: number): number {
    if (cursor.hasEscapes) return this.names.indexOf(cursor.text());
    if (previous + 1 < this.keys.length && this.isAt(cursor, previous + 1)) return previous + 1;
    const places = this.byHash.get(hashText(cursor.bytes, cursor.textStart, cursor.textEnd) >> 2);
    if (places) for (const place of places) if (this.isAt(cursor, place)) return place;
    return UNKNOWN_KEY;
  }

  private isAt({ bytes, textStart, textEnd }: JsonCursor, place: number): boolean {
    const key = this.keys[place];
    return key.length === textEnd - textStart && startsWith(bytes, textStart, key);
  }
}

export function unknownKey(cursor: JsonCursor): FaultError {
  return malformed(
    cursor.textStart - 1,
    `the key ${quoted(cursor.text())} is not in the rows that the columns were inferred from`,
    'Infer them from all rows and files with sample_size = -1, or name those that you want with columns.',
  );
}

export function repeatedKey(cursor: JsonCursor): FaultError {
  return malformed(cursor.textStart - 1, `an object has the key ${quoted(cursor.text())} twice`);
}
