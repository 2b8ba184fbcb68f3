import { createRequire } from 'node:module';
import { gzipSync } from 'node:zlib';
import type { Encoder } from '@toondepauw/node-zstd';
import type { CompressionCodec } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import { bytesOf } from '../../../memory/copy-bytes.ts';
import type { ParquetFormat } from '../../../task/file-format.ts';
import { writeSnappy } from './snappy.ts';

export interface Codec {
  readonly name: CompressionCodec;
  /** What it gives lasts until the next call. */
  compress(page: Uint8Array): Uint8Array;
}

const ZSTD_LEVEL = 3;

const snappyOutput = new ByteWriter();
let zstdEncoder: Encoder | undefined;

function snappy(page: Uint8Array): Uint8Array {
  snappyOutput.index = 0;
  writeSnappy(snappyOutput, page);
  return snappyOutput.getBytes();
}

function zstd(page: Uint8Array): Uint8Array {
  const encoder: Encoder =
    zstdEncoder ??
    new (createRequire(import.meta.url)('@toondepauw/node-zstd').Encoder)(ZSTD_LEVEL);
  zstdEncoder = encoder;
  return encoder.encodeSync(bytesOf(page));
}

export const CODECS: Readonly<Record<ParquetFormat['codec'], Codec>> = {
  none: { name: 'UNCOMPRESSED', compress: (page) => page },
  snappy: { name: 'SNAPPY', compress: snappy },
  zstd: { name: 'ZSTD', compress: zstd },
  gzip: { name: 'GZIP', compress: (page) => gzipSync(page) },
};
