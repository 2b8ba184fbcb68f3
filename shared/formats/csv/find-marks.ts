import { copyBytes } from '../../memory/copy-bytes.ts';
import { kernel } from '../../wasm/assemble.ts';
import { instancesOf } from '../../wasm/instantiate.ts';
import { type Code, i8x16, i32, repeatWhile, V128, v128 } from '../../wasm/instructions.ts';

/** The most bytes that are searched at a time. They and their marks stay in a core's cache. */
export const WINDOW_BYTES = 32 * 1024;

const BLOCK_BYTES = 32;
const LIST_WORDS = WINDOW_BYTES + 2 * BLOCK_BYTES;
const WINDOW = 2 * 4 * LIST_WORDS;
/** Beyond every position in a passage. */
const NO_MARK = 2 ** 31 - 1;

/**
 * Lists where any of some bytes stand, and gives the end of the list. It writes `burst` positions
 * at a time, even if fewer are left: a loop for each would be mispredicted in most blocks.
 */
function listPositions(kinds: number, burst: number) {
  const { add, and, countOnes, lt, or, shl, shr, sub, trailingZeros } = i32;
  return kernel((declare, from, end, position, list, wanted) => {
    const [found, next] = [declare(), declare()];
    const needles = Array.from({ length: kinds }, () => declare(V128));
    const foundAt = (offset: number) =>
      i8x16.bitmask(
        needles
          .map((needle): Code => i8x16.eq(v128.load(from, offset), needle))
          .reduce((a, b) => v128.or(a, b)),
      );
    const writeBurst = Array.from({ length: burst }, (_, slot) => [
      i32.store(list, add(position, trailingZeros(found)), 4 * slot),
      found.set(and(found, sub(found, 1))),
    ]).flat();
    return [
      ...needles.map((needle, kind) => needle.set(i8x16.splat(shr(wanted, 8 * kind)))),
      repeatWhile(lt(from, end), () => [
        found.set(or(foundAt(0), shl(foundAt(16), 16))),
        next.set(add(list, shl(countOnes(found), 2))),
        ...writeBurst,
        repeatWhile(found, () => [list.add(4 * burst), ...writeBurst]),
        list.set(next),
        from.add(BLOCK_BYTES),
        position.add(BLOCK_BYTES),
      ]),
      list,
    ];
  });
}

const instantiate = instancesOf(() => ({
  dense: listPositions(1, 8),
  sparse: listPositions(3, 2),
}));

/** Finds the bytes that give a stretch of CSV its structure. A thread needs only one. */
export class MarkFinder {
  /** Positions in the passage, ascending. Each list ends with one that is beyond any. */
  readonly delimiters: Int32Array;
  /** Line breaks and quotes. */
  readonly others: Int32Array;
  delimiterCount = 0;
  private readonly window: Uint8Array;
  private readonly instance = instantiate(WINDOW + WINDOW_BYTES + BLOCK_BYTES);

  constructor() {
    const { buffer } = this.instance;
    this.delimiters = new Int32Array(buffer, 0, LIST_WORDS);
    this.others = new Int32Array(buffer, 4 * LIST_WORDS, LIST_WORDS);
    this.window = new Uint8Array(buffer, WINDOW);
  }

  /** Marks may be listed up to a block past `end`, and mean nothing there. `others` packs three bytes. */
  find(bytes: Uint8Array, start: number, end: number, delimiter: number, others: number): void {
    const { dense, sparse } = this.instance.kernels;
    const length = end - start;
    copyBytes(bytes.subarray(start, end), this.window.subarray(0, length));
    this.delimiterCount = dense(WINDOW, WINDOW + length, start, 0, delimiter) / 4;
    this.delimiters[this.delimiterCount] = NO_MARK;
    const listEnd = sparse(WINDOW, WINDOW + length, start, this.others.byteOffset, others);
    this.others[listEnd / 4 - LIST_WORDS] = NO_MARK;
  }
}
