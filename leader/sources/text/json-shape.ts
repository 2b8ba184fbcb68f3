import type { JsonCursor, JsonKind } from '../../../shared/formats/json/json-cursor.ts';
import type { Reading } from '../../../shared/formats/text/reading.ts';
import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { BOOLEANS, type Candidate, PLAIN_NUMBERS, TEXT, TypeGuess } from './type-guess.ts';

const JSON_TEXT: Reading = { type: VARCHAR, inferred: true, raw: true };
/** Where the sample has no value, any will do: a string gives its text, and another value its JSON. */
const ANY_TEXT: Reading = { type: VARCHAR, inferred: false };
/** Objects that have more keys than this among them are maps: their keys are data. */
const MAX_STRUCT_FIELDS = 200;

/** What the values at one place of the records have in common. */
export class JsonShape {
  kind: JsonKind | 'mixed' = 'null';
  readonly fields = new Map<string, JsonShape>();
  /** Of an array's elements, or of a map's values. */
  private inner: JsonShape | undefined;
  private guess: TypeGuess | undefined;

  constructor(
    /** What a string may turn out to be. */
    private readonly moments: readonly Candidate[],
    private readonly maxFields = MAX_STRUCT_FIELDS,
  ) {}

  get isNarrow(): boolean {
    return this.guess?.isNarrow ?? true;
  }

  /** Passes a value, whose text has been checked. */
  add(cursor: JsonCursor): void {
    const { at, kind } = cursor;
    this.meet(kind);
    if (kind === 'null' || this.kind === 'mixed') cursor.skipValue(0);
    else if (kind === 'array') {
      for (let more = cursor.enter(); more; more = cursor.nextElement())
        this.innerShape().add(cursor);
    } else if (kind === 'object') {
      for (let more = cursor.enter(); more; more = cursor.nextMember()) {
        cursor.key();
        this.shapeAt(cursor.text()).add(cursor);
      }
    } else {
      cursor.skipValue(0);
      this.guess ??= new TypeGuess(
        kind === 'string' ? this.moments : kind === 'number' ? PLAIN_NUMBERS : BOOLEANS,
      );
      if (kind !== 'string') this.guess.add(cursor.passage, at, cursor.end);
      else if (cursor.textStart === cursor.textEnd) this.guess = new TypeGuess([]);
      else if (cursor.hasEscapes) this.guess.addText(cursor.text());
      else this.guess.add(cursor.passage, cursor.textStart, cursor.textEnd);
    }
  }

  reading(): Reading {
    if (this.kind === 'null') return ANY_TEXT;
    if (this.kind === 'mixed') return JSON_TEXT;
    if (this.guess?.isText) return this.kind === 'string' ? TEXT : JSON_TEXT;
    if (this.guess) return this.guess.likeliest;
    if (this.kind === 'array' || this.inner) {
      const part = this.inner?.reading() ?? ANY_TEXT;
      const type =
        this.kind === 'array'
          ? ({ kind: 'list', element: part.type } as const)
          : ({ kind: 'map', key: VARCHAR, value: part.type } as const);
      return { type, inferred: true, parts: [part] };
    }
    const names = [...this.fields.keys()];
    const canBeStruct =
      names.length > 0 &&
      new Set(names.map((name) => name.toLowerCase())).size === names.length &&
      !this.fields.has('');
    if (!canBeStruct) return JSON_TEXT;
    const parts = [...this.fields.values()].map((shape) => shape.reading());
    const fields = names.map((name, at) => ({ name, type: parts[at].type }));
    return { type: { kind: 'struct', fields }, inferred: true, parts };
  }

  private meet(kind: JsonShape['kind']): void {
    if (kind !== 'null' && kind !== this.kind) this.kind = this.kind === 'null' ? kind : 'mixed';
  }

  private innerShape(): JsonShape {
    this.inner ??= new JsonShape(this.moments);
    return this.inner;
  }

  private shapeAt(key: string): JsonShape {
    const known = this.inner ?? this.fields.get(key);
    if (known) return known;
    if (this.fields.size >= this.maxFields) return this.becomeMap();
    const shape = new JsonShape(this.moments);
    this.fields.set(key, shape);
    return shape;
  }

  private becomeMap(): JsonShape {
    const values = this.innerShape();
    for (const shape of this.fields.values()) values.absorb(shape);
    this.fields.clear();
    return values;
  }

  private absorb(other: JsonShape): void {
    this.meet(other.kind);
    if (this.kind === 'mixed') return;
    if (other.guess) this.guess = this.guess?.and(other.guess) ?? other.guess;
    if (other.inner) this.becomeMap().absorb(other.inner);
    for (const [key, shape] of other.fields) this.shapeAt(key).absorb(shape);
  }
}
