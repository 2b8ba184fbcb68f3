// Whole frames at a time, by a library that is loaded when it is first needed.

import { createRequire } from 'node:module';
import type { Decoder, Encoder } from '@toondepauw/node-zstd';
import { bytesOf } from '../../memory/copy-bytes.ts';

const LEVEL = 3;

const require = createRequire(import.meta.url);
const library = (): typeof import('@toondepauw/node-zstd') => require('@toondepauw/node-zstd');

let encoder: Encoder | undefined;
let decoder: Decoder | undefined;

export function compressZstd(input: Uint8Array): Uint8Array {
  encoder ??= new (library().Encoder)(LEVEL);
  return encoder.encodeSync(bytesOf(input));
}

/** The library takes no limit, so weigh the frames with `zstdBounds` first. */
export function decompressZstd(input: Uint8Array): Uint8Array {
  decoder ??= new (library().Decoder)();
  return decoder.decodeSync(bytesOf(input));
}
