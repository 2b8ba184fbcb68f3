// Rewrites the other encodings as PLAIN, so that each type needs one decoder.

import type { Encoding } from 'hyparquet';
import { bytesOf } from '../../memory/copy-bytes.ts';
import { viewOf } from '../data-view.ts';
import { expectValid } from './corruption.ts';
import { decodeDeltas } from './delta.ts';
import { decodeHybrid, unpackBits } from './hybrid.ts';
import type { LeafType } from './leaf-types.ts';
import type { Workspace } from './workspace.ts';

const MAX_EXPANDED_BYTES = 1 << 30;

/** Each value is a prefix of the one before it, if `shared`, and then bytes of its own. */
function joinDeltaArrays(bytes: Uint8Array, count: number, shared: boolean, fixed: boolean) {
  const reader = { view: viewOf(bytes), offset: 0 };
  const prefixes = shared ? decodeDeltas(reader, 1, new Int32Array(count)) : new Int32Array(count);
  const suffixes = decodeDeltas(reader, 1, new Int32Array(count));
  const lengthBytes = fixed ? 0 : 4;
  let total = 0;
  for (let i = 0, last = 0, left = bytes.length - reader.offset; i < count; i++) {
    left -= suffixes[i];
    expectValid(prefixes[i] >= 0 && prefixes[i] <= last, 'an impossible prefix');
    expectValid(suffixes[i] >= 0 && left >= 0, 'an impossible length');
    last = prefixes[i] + suffixes[i];
    total += lengthBytes + last;
  }
  expectValid(total <= MAX_EXPANDED_BYTES, 'a page of over 1 GiB');

  const plain = new Uint8Array(total);
  const view = viewOf(plain);
  for (let i = 0, from = reader.offset, to = 0, previous = 0; i < count; i++) {
    if (!fixed) view.setInt32(to, prefixes[i] + suffixes[i], true);
    to += lengthBytes;
    const start = to;
    for (let k = 0; k < prefixes[i]; k++) plain[to++] = plain[previous + k];
    for (let k = 0; k < suffixes[i]; k++) plain[to++] = bytes[from++];
    previous = start;
  }
  return plain;
}

function joinByteStreams(bytes: Uint8Array, count: number, width: number): Uint8Array {
  expectValid(width > 0 && bytes.length >= count * width, 'too few values');
  const plain = new Uint8Array(count * width);
  for (let stream = 0; stream < width; stream++) {
    for (let i = 0; i < count; i++) plain[i * width + stream] = bytes[stream * count + i];
  }
  return plain;
}

function booleansAsInt32(
  bytes: Uint8Array,
  encoding: Encoding,
  count: number,
  workspace: Workspace,
) {
  if (encoding === 'RLE') return bytesOf(decodeHybrid(bytes.subarray(4), 1, count));
  expectValid(encoding === 'PLAIN', `booleans encoded as ${encoding}`);
  const words = workspace.words(count);
  unpackBits(viewOf(bytes), 0, 1, words, 0, count);
  return bytesOf(words);
}

/** `count` is at least 1. Booleans come out as INT32. */
export function toPlain(
  bytes: Uint8Array,
  encoding: Encoding,
  count: number,
  { physical, width }: LeafType,
  workspace: Workspace,
): Uint8Array {
  if (physical === 'BOOLEAN') return booleansAsInt32(bytes, encoding, count, workspace);
  if (encoding === 'PLAIN') return bytes;
  if (encoding === 'BYTE_STREAM_SPLIT') return joinByteStreams(bytes, count, width);
  if (encoding === 'DELTA_BINARY_PACKED' && (physical === 'INT32' || physical === 'INT64')) {
    const limbs = physical === 'INT32' ? 1 : 2;
    const reader = { view: viewOf(bytes), offset: 0 };
    return bytesOf(decodeDeltas(reader, limbs, new Int32Array(count * limbs)));
  }
  const shared = encoding === 'DELTA_BYTE_ARRAY';
  const fits =
    physical.endsWith('BYTE_ARRAY') && (shared || encoding === 'DELTA_LENGTH_BYTE_ARRAY');
  expectValid(fits, `${physical} values encoded as ${encoding}`);
  return joinDeltaArrays(bytes, count, shared, width > 0);
}
