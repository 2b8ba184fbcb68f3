import type { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { kernel } from '../../../wasm/assemble.ts';
import { instancesOf } from '../../../wasm/instantiate.ts';
import {
  copyMemory,
  i8x16,
  i32,
  type Operand,
  repeatWhile,
  select,
  v128,
  when,
} from '../../../wasm/instructions.ts';

const { add, and, eq, gt, load, load16, lt, mul, or, shl, shr, store, store16, sub, xor } = i32;

/** Copies stay within a block, so a place in it takes 16 bits. */
const BLOCK_BYTES = 2 ** 16;
const MAX_TABLE_BITS = 14;
/** The table of where each hash was last seen lies at address 0. */
const INPUT = 2 << MAX_TABLE_BITS;
const OUTPUT = INPUT + BLOCK_BYTES + 64;
const MEMORY_BYTES = OUTPUT + 2 * BLOCK_BYTES;
/** A block that shrinks less is left as one literal, which reads at the speed of a copy. */
const MAX_KEPT_SHARE = 7 / 8;
const LITERAL_OF_16_BITS = 61 << 2;
const LITERAL_HEADER_BYTES = 3;

/** Compresses from `INPUT` to `end` into `OUTPUT`, and gives the end of that. */
const compress = kernel((declare, end, shift) => {
  const [at, pending, to, misses, word, slot, source, length, step, distance] = Array.from(
    { length: 10 },
    () => declare(),
  );
  const literalUpTo = (stop: Operand) => [
    length.set(sub(stop, pending)),
    when(
      gt(length, 16),
      store(to, or(LITERAL_OF_16_BITS, shl(sub(length, 1), 8))),
      when(lt(length, 61), store(to, shl(sub(length, 1), 2))),
      to.add(select(lt(length, 61), 1, LITERAL_HEADER_BYTES)),
      copyMemory(to, pending, length),
      to.add(length),
      length.set(0),
    ),
    store(to, shl(sub(length, 1), 2)),
    v128.store(to, v128.load(pending), 1),
    to.add(add(length, gt(length, 0))),
  ];
  const equalBytes = i32.trailingZeros(
    xor(i8x16.bitmask(i8x16.eq(v128.load(add(at, length)), v128.load(add(source, length)))), -1),
  );
  const farCopy = (bytes: Operand) => or(or(shl(sub(bytes, 1), 2), 2), shl(distance, 8));
  const nearCopy = or(
    or(or(shl(sub(length, 4), 2), 1), shl(shr(distance, 8), 5)),
    shl(and(distance, 0xff), 8),
  );
  return [
    pending.set(INPUT),
    at.set(INPUT + 1),
    to.set(OUTPUT),
    repeatWhile(lt(add(at, 4), end), (next) => [
      word.set(load(at)),
      slot.set(shl(shr(mul(word, 0x1e35a7bd), shift), 1)),
      source.set(add(load16(slot), INPUT)),
      store16(slot, sub(at, INPUT)),
      // The longer nothing has matched, the longer the strides.
      when(xor(load(source), word), at.add(add(shr(misses, 5), 1)), misses.add(1), next),
      ...literalUpTo(at),
      length.set(4),
      step.set(equalBytes),
      length.add(step),
      repeatWhile(and(eq(step, 16), lt(add(at, length), end)), () => [
        step.set(equalBytes),
        length.add(step),
      ]),
      length.set(select(lt(length, sub(end, at)), length, sub(end, at))),
      distance.set(sub(at, source)),
      at.add(length),
      repeatWhile(gt(length, 64), () => [store(to, farCopy(60)), to.add(3), length.add(-60)]),
      step.set(and(lt(length, 12), lt(distance, 2048))),
      store(to, select(step, nearCopy, farCopy(length))),
      to.add(sub(3, step)),
      pending.set(at),
      misses.set(0),
    ]),
    ...literalUpTo(end),
    to,
  ];
});

const instantiate = instancesOf(() => ({ compress }));
let instance: ReturnType<typeof instantiate> | undefined;

export function writeSnappy(out: ByteWriter, input: Uint8Array): void {
  instance ??= instantiate(MEMORY_BYTES);
  const memory = new Uint8Array(instance.buffer);
  out.appendVarInt(input.length);
  for (let start = 0; start < input.length; start += BLOCK_BYTES) {
    const block = input.subarray(start, start + BLOCK_BYTES);
    const bits = Math.min(MAX_TABLE_BITS, 32 - Math.clz32(block.length));
    memory.fill(0, 0, 2 << bits).set(block, INPUT);
    const end = instance.kernels.compress(INPUT + block.length, 32 - bits);
    if (end - OUTPUT <= block.length * MAX_KEPT_SHARE + LITERAL_HEADER_BYTES) {
      out.appendBytes(memory.subarray(OUTPUT, end));
    } else {
      out.appendUint8(LITERAL_OF_16_BITS);
      out.appendUint8((block.length - 1) & 0xff);
      out.appendUint8((block.length - 1) >>> 8);
      out.appendBytes(block);
    }
  }
}
