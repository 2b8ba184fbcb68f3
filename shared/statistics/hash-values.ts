import { copyBytes } from '../memory/copy-bytes.ts';
import { BLOCK_ROWS, forEachBlock } from '../vectors/blocks.ts';
import { hashRows } from '../vectors/hash-rows.ts';
import { type FixedVector, LAYOUTS, type TextVector, type Vector } from '../vectors/vector.ts';
import { instancesOf } from '../wasm/instantiate.ts';
import { REGISTERS } from './distinct-count.ts';
import { sketchKernels } from './kernels.ts';

const MAX_CODES = 2 ** 16;
/** The kernels' memory holds the registers, a block's hashes, a dictionary's, and the input. */
const HASHES = REGISTERS;
const ENTRY_HASHES = HASHES + 4 * BLOCK_ROWS;
const INPUT = ENTRY_HASHES + 4 * MAX_CODES;
/** Only what is touched costs memory. More text than fits gets a memory of its own. */
const USUAL_BYTES = 64 * 2 ** 20;
const SLACK_BYTES = 16;

const instantiate = instancesOf(sketchKernels);
type Instance = ReturnType<typeof instantiate>;
let usual: Instance | undefined;

function hashEntries(memory: Instance, { bytes, offsets }: TextVector, count: number, to: number) {
  const end = INPUT + 4 * count;
  const target = new Uint8Array(memory.buffer);
  copyBytes(offsets.subarray(0, count + 1), target, INPUT);
  copyBytes(bytes.subarray(offsets[0], offsets[count]), target, end + 4);
  memory.kernels.strings(INPUT, end, 4, end + 4 - offsets[0], to);
}

function hashFixed({ kernels, buffer }: Instance, block: FixedVector, hashes: Int32Array): void {
  const { class: name, values } = block;
  if (name === 'float64' || name === 'interval') {
    hashRows([block], hashes.length, hashes);
    return;
  }
  copyBytes(values, new Uint8Array(buffer), INPUT);
  const hash = kernels[name === 'int53' || name === 'int128' ? name : 'integers'];
  const size = LAYOUTS[name].stride * values.BYTES_PER_ELEMENT;
  hash(INPUT, INPUT + values.byteLength, size, 0, HASHES);
}

/** The entries that rows may use. */
function countEntries({ codes }: TextVector, rows: number): number {
  if (!codes) return rows;
  let last = 0;
  for (let row = 0; row < rows; row++) last = Math.max(last, codes[row]);
  return last + 1;
}

/** Moves the hashes of the rows that are not NULL to the front, and counts them. */
function dropNulls(hashes: Int32Array, validity: Uint8Array): number {
  let kept = 0;
  for (let row = 0; row < hashes.length; row++) {
    hashes[kept] = hashes[row];
    kept += validity[row];
  }
  return kept;
}

/**
 * Shows `visit` each block's hashes, and gives the number of values other than NULL and their
 * registers. Equal values hash equally whatever their class.
 */
export function hashValues(
  vector: Vector,
  rows: number,
  visit: (hashes: Int32Array, firstRow: number) => void,
): { values: number; registers: Uint8Array } {
  const isText = vector.class === 'text';
  const entries = isText ? countEntries(vector, rows) : 0;
  const textBytes = isText ? vector.offsets[entries] - vector.offsets[0] : 0;
  const size = INPUT + 4 * MAX_CODES + textBytes + SLACK_BYTES;
  usual ??= instantiate(USUAL_BYTES);
  const memory = size <= USUAL_BYTES ? usual : instantiate(size);
  const registers = new Uint8Array(memory.buffer, 0, REGISTERS).fill(0);
  const ofEntries = new Int32Array(memory.buffer, ENTRY_HASHES, MAX_CODES);
  if (isText && vector.codes) hashEntries(memory, vector, entries, ENTRY_HASHES);
  let values = 0;
  forEachBlock(vector, rows, (block, count, firstRow) => {
    const hashes = new Int32Array(memory.buffer, HASHES, count);
    if (block.class !== 'text') hashFixed(memory, block, hashes);
    else if (!block.codes) hashEntries(memory, block, count, HASHES);
    else for (let row = 0; row < count; row++) hashes[row] = ofEntries[block.codes[row]];
    visit(hashes, firstRow);
    const kept = block.validity ? dropNulls(hashes, block.validity) : count;
    memory.kernels.addHashes(HASHES, HASHES + 4 * kept, 0);
    values += kept;
  });
  return { values, registers: registers.slice() };
}
