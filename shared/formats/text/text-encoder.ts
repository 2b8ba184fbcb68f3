import { createRequire } from 'node:module';
import { bytesOf } from '../../memory/copy-bytes.ts';
import { TextBuffer } from '../../runtime/scalar/text-buffer.ts';
import type { CsvFormat, FileLayout, JsonFormat, TextCompression } from '../../task/file-format.ts';
import { csvWriter } from '../csv/csv-writer.ts';
import type { FileEncoder } from '../file-encoder.ts';
import { jsonWriter } from '../json/json-writer.ts';

/** Each piece is compressed by itself: gzip members and Zstandard frames may follow one another. */
const PIECE_BYTES = 2 ** 20;
const GZIP_LEVEL = 4;
const ZSTD_LEVEL = 3;

const require = createRequire(import.meta.url);

/** What it gives is a copy. */
function packerOf(compression: TextCompression): (text: Uint8Array) => Uint8Array {
  if (compression === 'none') return (text) => text.slice();
  if (compression === 'gzip') {
    const { gzipSync }: typeof import('node:zlib') = require('node:zlib');
    return (text) => gzipSync(text, { level: GZIP_LEVEL });
  }
  const { Encoder }: typeof import('@toondepauw/node-zstd') = require('@toondepauw/node-zstd');
  const encoder = new Encoder(ZSTD_LEVEL);
  return (text) => encoder.encodeSync(bytesOf(text));
}

export function textEncoder({ format, fields }: FileLayout<CsvFormat | JsonFormat>): FileEncoder {
  const writer = format.kind === 'csv' ? csvWriter({ format, fields }) : jsonWriter(fields);
  const pack = packerOf(format.compression);
  const out = new TextBuffer();
  let hasPieces = false;
  const flush = () => {
    const piece = pack(out.bytes.subarray(0, out.length));
    out.length = 0;
    hasPieces = true;
    return piece;
  };
  writer.begin(out);
  return {
    *encode(batch) {
      const pieces = [];
      const writeRow = writer.rowsOf(batch);
      for (let row = 0; row < batch.rows; row++) {
        writeRow(out, row);
        if (out.length < PIECE_BYTES && row + 1 < batch.rows) continue;
        pieces.push(flush());
        yield;
      }
      return pieces;
    },
    // Even no text has to be a valid compressed file.
    finish: () => ({ pieces: hasPieces ? [] : [flush()], metrics: new Map() }),
  };
}
