import { type Allocator, HEAP } from '../../shared/memory/allocator.ts';
import { bytesOf } from '../../shared/memory/copy-bytes.ts';
import { grown } from '../../shared/runtime/compiled/columns.ts';
import { inSteps, type Pausing } from '../../shared/runtime/steps.ts';

/** Equal for rows whose key columns are equal, a NULL to a NULL. Each character is one byte. */
export type RowKey = string;

/** FNV-1a, whose high bits are then mixed into the low ones that pick a slot. */
function hashOf(key: RowKey): number {
  let hash = 0x811c9dc5;
  for (let at = 0; at < key.length; at++) hash = Math.imul(hash ^ key.charCodeAt(at), 0x01000193);
  return hash ^ (hash >>> 15);
}

/** The keys of equality deletes, in arrays of an allocator. A `Set` would lie outside every limit. */
export class KeySet {
  size = 0;
  /** A slot holds a key's number plus one, or zero. At most half are taken. */
  private slots: Int32Array = new Int32Array(1);
  private hashes: Int32Array = new Int32Array(0);
  /** Where each key starts in `text`, and then where the last ends. */
  private starts: Int32Array = new Int32Array(1);
  private text: Uint8Array = new Uint8Array(0);

  constructor(private readonly memory: Allocator) {}

  get bytes(): number {
    return this.slots.byteLength + 8 * this.size + this.starts[this.size];
  }

  /** Makes room for so many calls of `add`. */
  *reserve(count: number): Pausing {
    if (this.size + count <= this.hashes.length) return;
    const { memory } = this;
    const capacity = 2 ** Math.ceil(Math.log2(this.size + count));
    this.hashes = grown(this.hashes, capacity, memory);
    yield;
    this.starts = grown(this.starts, capacity + 1, memory);
    memory.free(this.slots);
    const slots = memory.allocate(Int32Array, 2 * capacity);
    this.slots = slots;
    yield* inSteps(slots.length, (from, to) => slots.fill(0, from, to));
    yield* inSteps(this.size, (from, to) => {
      for (let entry = from; entry < to; entry++) {
        let slot = this.hashes[entry] & (slots.length - 1);
        while (slots[slot] !== 0) slot = (slot + 1) & (slots.length - 1);
        slots[slot] = entry + 1;
      }
    });
  }

  add(key: RowKey): void {
    const hash = hashOf(key);
    const slot = this.slotOf(key, hash);
    if (this.slots[slot] !== 0) return;
    const start = this.starts[this.size];
    const end = start + key.length;
    if (end > this.text.length) this.text = grown(this.text, 2 * end, this.memory);
    for (let at = 0; at < key.length; at++) this.text[start + at] = key.charCodeAt(at);
    this.hashes[this.size++] = hash;
    this.starts[this.size] = end;
    this.slots[slot] = this.size;
  }

  *addAll({ size, text, starts }: KeySet): Pausing {
    const keys = bytesOf(text);
    yield* this.reserve(size);
    yield* inSteps(size, (from, to) => {
      for (let at = from; at < to; at++)
        this.add(keys.toString('latin1', starts[at], starts[at + 1]));
    });
  }

  has(key: RowKey): boolean {
    return this.slots[this.slotOf(key, hashOf(key))] !== 0;
  }

  /** A copy that outlives the allocator, and takes no more keys. */
  onHeap(): KeySet {
    const copy = new KeySet(HEAP);
    copy.size = this.size;
    copy.slots = this.slots.slice();
    copy.hashes = this.hashes.slice(0, this.size);
    copy.starts = this.starts.slice(0, this.size + 1);
    copy.text = this.text.slice(0, this.starts[this.size]);
    return copy;
  }

  /** The key's slot, or the empty one where it belongs. */
  private slotOf(key: RowKey, hash: number): number {
    const { slots, hashes } = this;
    const mask = slots.length - 1;
    for (let slot = hash & mask; ; slot = (slot + 1) & mask) {
      const entry = slots[slot] - 1;
      if (entry < 0 || (hashes[entry] === hash && this.holds(entry, key))) return slot;
    }
  }

  private holds(entry: number, key: RowKey): boolean {
    const start = this.starts[entry];
    if (this.starts[entry + 1] - start !== key.length) return false;
    for (let at = 0; at < key.length; at++) {
      if (this.text[start + at] !== key.charCodeAt(at)) return false;
    }
    return true;
  }
}
