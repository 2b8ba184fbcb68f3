import { createRequire } from 'node:module';
import { TextBuffer } from '../../runtime/scalar/text-buffer.ts';
import type { CsvFormat, FileLayout, JsonFormat, TextCompression } from '../../task/file-format.ts';
import { csvWriter } from '../csv/csv-writer.ts';
import type { FileEncoder } from '../file-encoder.ts';
import { jsonWriter } from '../json/json-writer.ts';
import { compressZstd } from '../zstd/native.ts';

/** Each piece is compressed by itself: gzip members and Zstandard frames may follow one another. */
const PIECE_BYTES = 2 ** 20;
const GZIP_LEVEL = 4;

const require = createRequire(import.meta.url);

/** What it gives is a copy. */
function packerOf(compression: TextCompression): (text: Uint8Array) => Uint8Array {
  if (compression === 'none') return (text) => text.slice();
  if (compression === 'zstd') return compressZstd;
  const { gzipSync }: typeof import('node:zlib') = require('node:zlib');
  return (text) => gzipSync(text, { level: GZIP_LEVEL });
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
