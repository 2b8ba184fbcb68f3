import { gzipSync } from 'node:zlib';
import type { CompressionCodec } from 'hyparquet';
import { ByteWriter } from 'hyparquet-writer/src/bytewriter.js';
import type { ParquetFormat } from '../../../task/file-format.ts';
import { compressZstd } from '../../zstd/native.ts';
import { writeSnappy } from './snappy.ts';

export interface Codec {
  readonly name: CompressionCodec;
  /** What it gives lasts until the next call. */
  compress(page: Uint8Array): Uint8Array;
}

const snappyOutput = new ByteWriter();

function snappy(page: Uint8Array): Uint8Array {
  snappyOutput.index = 0;
  writeSnappy(snappyOutput, page);
  return snappyOutput.getBytes();
}

export const CODECS: Readonly<Record<ParquetFormat['codec'], Codec>> = {
  none: { name: 'UNCOMPRESSED', compress: (page) => page },
  snappy: { name: 'SNAPPY', compress: snappy },
  zstd: { name: 'ZSTD', compress: compressZstd },
  gzip: { name: 'GZIP', compress: (page) => gzipSync(page) },
};
