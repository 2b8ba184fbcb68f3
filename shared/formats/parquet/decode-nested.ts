// Puts lists, structs and maps together again from their leaves. Each entry of a leaf has a
// definition level, which says how far down its path things are present, and a repetition level,
// which says which list it continues. An absent part still has one entry in each leaf below it.

import type { CompressionCodec } from 'hyparquet';
import { assert, defined } from '../../errors/assert.ts';
import { NestedWriter } from '../../types/nested-writer.ts';
import { containsRange, rangeOfType } from '../../types/range.ts';
import { isNested, type SqlType, typeName } from '../../types/sql-type.ts';
import { classOf } from '../../types/value-class.ts';
import { fieldIndex } from '../../types/widen.ts';
import { readDatum } from '../../vectors/datums.ts';
import type { TextVector, Vector } from '../../vectors/vector.ts';
import { expectValid } from './corruption.ts';
import { type DecodeContext, LeafDecoder } from './decode-leaf.ts';
import { decodeLevels } from './hybrid.ts';
import { listPages } from './pages.ts';
import { countRows, type RowRanges } from './row-ranges.ts';
import type { Leaf, NestedField, Part } from './schema.ts';
import { TextEntries } from './text-entries.ts';

interface EncodedLeaf {
  readonly codec: CompressionCodec;
  readonly entries: number;
  readonly bytes: Uint8Array;
}

/** Writes the next occurrence of a part, and moves the leaves below it on. */
type Write = () => void;

const FLUSH_BYTES = 64 * 1024;
/** A dictionary's long entry may repeat without end, and a row is put together on the heap. */
const MAX_ROW_BYTES = 256 * 2 ** 20;

/** A decoded leaf, and how far it has been read. The levels have a 0 after the last entry. */
class LeafCursor {
  entry = 0;
  value = 0;

  constructor(
    readonly repetitions: Uint8Array,
    readonly definitions: Uint8Array,
    readonly vector: Vector,
    readonly definition: number,
  ) {}
}

function decodeLeaf(leaf: Leaf, type: SqlType, encoded: EncodedLeaf, context: DecodeContext) {
  const { codec, entries, bytes } = encoded;
  const { definition, repetition } = leaf.levels;
  const { memory } = context;
  const pages = listPages([bytes], entries);
  const target = { type, class: classOf(type), capacity: entries };
  const decoder = new LeafDecoder(leaf, codec, pages, target, context);
  const repetitions = memory.allocate(Uint8Array, entries + 1);
  const definitions = memory.allocate(Uint8Array, entries + 1);
  let at = 0;
  for (const page of pages.data) {
    const opened = decoder.open(page);
    const end = at + page.count;
    decodeLevels(opened.repetitions, repetition, repetitions.subarray(at, end));
    decodeLevels(opened.definitions, definition, definitions.subarray(at, end));
    let count = 0;
    for (; at < end; at++) if (definitions[at] === definition) count++;
    decoder.append(page, opened.values, count);
  }
  repetitions[entries] = 0;
  definitions[entries] = 0;
  const { vector, extent } = decoder.finish();
  const range = rangeOfType(type);
  const fits = !extent || !range || containsRange(range, extent);
  expectValid(fits, `a value out of range for ${typeName(type)}`);
  return new LeafCursor(repetitions, definitions, vector, definition);
}

function valueWriter(vector: Vector, writer: NestedWriter): (index: number) => void {
  if (vector.class === 'text') {
    const { bytes, offsets, codes } = vector;
    return (index) => {
      const entry = codes ? codes[index] : index;
      writer.writeBytes(bytes, offsets[entry], offsets[entry + 1]);
    };
  }
  const { values } = vector;
  switch (vector.class) {
    case 'float64':
      return (index) => writer.writeFloat(values[index]);
    case 'interval':
      return (at) => writer.writeInterval(values[3 * at], values[3 * at + 1], values[3 * at + 2]);
    case 'int64':
      return (index) => writer.writeInt64(values[2 * index], values[2 * index + 1]);
    case 'int128':
      return (index) => {
        const value = readDatum(vector, index);
        assert(typeof value === 'bigint', 'a leaf holds values alone');
        writer.writeBigInt(value);
      };
    default:
      return (index) => writer.writeInteger(values[index]);
  }
}

/** Turns the parts of a column into functions that write them, as values of the table's types. */
class Assembler {
  readonly writer = new NestedWriter();
  readonly cursors = new Map<number, LeafCursor>();

  constructor(private readonly load: (leaf: Leaf, type: SqlType) => LeafCursor) {}

  plan(part: Part, type: SqlType): Write {
    if (!isNested(type)) return this.planLeaf(part.leaves[0], type);
    const { writer } = this;
    const inner = this.planInner(part, type);
    const cursors = part.leaves.map(({ leaf }) => defined(this.cursors.get(leaf), 'leaf'));
    const [lead] = cursors;
    const { definitions, repetitions } = lead;
    const { definition, repetition } = part;
    const repeats = type.kind !== 'struct';
    const skip = () => {
      for (const cursor of cursors) {
        expectValid(cursor.definitions[cursor.entry++] < cursor.definition, 'levels that disagree');
      }
    };
    return () => {
      const level = definitions[lead.entry];
      if (level < definition) {
        skip();
        writer.writeNull();
        return;
      }
      writer.open();
      if (repeats && level === definition) skip();
      else {
        do for (const write of inner) write();
        while (repeats && repetitions[lead.entry] === repetition);
      }
      writer.close();
    };
  }

  private planInner({ type: stored, parts }: Part, type: SqlType): Write[] {
    if (type.kind === 'list') return [this.plan(parts[0], type.element)];
    if (type.kind === 'map')
      return [this.plan(parts[0], type.key), this.plan(parts[1], type.value)];
    assert(type.kind === 'struct' && stored.kind === 'struct', 'a struct widens to a struct');
    const writes = type.fields.map((field) => {
      const part = parts[fieldIndex(stored, field.name)];
      return part ? this.plan(part, field.type) : () => this.writer.writeNull();
    });
    return [...writes, ...parts.slice(stored.fields.length).map((part) => this.planUnseen(part))];
  }

  /** A part that is no field is there only for its levels. */
  private planUnseen(part: Part): Write {
    const write = this.plan(part, part.type);
    return () => {
      const { length } = this.writer;
      write();
      this.writer.length = length;
    };
  }

  private planLeaf(leaf: Leaf, type: SqlType): Write {
    const { writer } = this;
    const cursor = this.load(leaf, type);
    this.cursors.set(leaf.leaf, cursor);
    const { definitions, definition } = cursor;
    const writeValue = valueWriter(cursor.vector, writer);
    return () => {
      expectValid(cursor.entry + 1 < definitions.length, 'too few values');
      expectValid(writer.length <= MAX_ROW_BYTES, 'a nested value of over 256 MiB');
      if (definitions[cursor.entry++] === definition) writeValue(cursor.value++);
      else writer.writeNull();
    };
  }
}

/** `leaves` are the chunks of the field's leaves, as the file has them. */
export function decodeNested(
  root: NestedField,
  type: SqlType,
  leaves: readonly EncodedLeaf[],
  { rows, keep = Int32Array.of(0, rows) }: { readonly rows: number; readonly keep?: RowRanges },
  context: DecodeContext,
): TextVector {
  const { memory, workspace } = context;
  const scratch = { ...context, memory: workspace.memory };
  const assembler = new Assembler((leaf, leafType) => {
    const encoded = leaves[leaf.leaf - root.leaf];
    expectValid(encoded.entries >= rows, 'too few values');
    return decodeLeaf(leaf, leafType, encoded, scratch);
  });
  const writeRow = assembler.plan(root, type);
  const { writer, cursors } = assembler;
  const lead = defined(cursors.get(root.leaves[0].leaf), 'first leaf');

  const kept = countRows(keep);
  const entries = new TextEntries(kept, 0, memory);
  const validity = memory.allocate(Uint8Array, kept);
  const ends: number[] = [];
  for (let row = 0, range = 0, filled = 0; row < rows; row++) {
    const start = writer.length;
    const isPresent = lead.definitions[lead.entry] >= root.definition;
    expectValid(lead.repetitions[lead.entry] === 0, 'a row that begins inside a list');
    writeRow();
    while (keep[range + 1] <= row) range += 2;
    const isKept = keep[range] <= row;
    if (!isKept || !isPresent) writer.length = start;
    if (isKept) {
      validity[filled++] = Number(isPresent);
      ends.push(writer.length);
    }
    if (writer.length < FLUSH_BYTES && ends.length < FLUSH_BYTES && row < rows - 1) continue;
    entries.appendJoined(writer.bytes.subarray(0, writer.length), ends.splice(0));
    writer.length = 0;
  }
  for (const { entry, definitions } of cursors.values()) {
    expectValid(entry === definitions.length - 1, 'levels that disagree');
  }
  const { bytes, offsets } = entries;
  return {
    class: 'text',
    validity: validity.includes(0) ? validity : null,
    bytes,
    offsets,
    codes: null,
  };
}
