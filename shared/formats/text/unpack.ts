import { createRequire } from 'node:module';
import { pipeline, Readable } from 'node:stream';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { Storage, StoredFile } from '../../storage/storage.ts';
import { unzstd } from '../zstd/stream.ts';
import type { Packing } from './syntax.ts';

type Pieces = AsyncIterable<Uint8Array>;

const GZIP_PIECE_BYTES = 256 * 1024;

const require = createRequire(import.meta.url);

export function isPacked({ compression, encoding }: Packing): boolean {
  return compression !== 'none' || encoding !== 'utf-8';
}

/** A file's text as UTF-8, in order and in bounded memory. */
export async function* unpack(storage: Storage, file: StoredFile & Packing): Pieces {
  const { path, compression, encoding } = file;
  try {
    const plain = DECOMPRESSORS[compression](storage.stream(file));
    yield* encoding === 'utf-8' ? plain : transcode(plain, encoding);
  } catch (error) {
    // The libraries' complaints about their input have codes.
    if (!(error instanceof Error && 'code' in error) || error.name === 'AbortError') throw error;
    const isText = error.code === 'ERR_ENCODING_INVALID_ENCODED_DATA';
    const [option, form] = isText ? ['encoding', encoding] : ['compression', compression];
    throw new ShoalError('dataCorrupted', `file "${path}" is not valid ${form}: ${error.message}`, {
      hint: `If it is not damaged or cut short, give its true ${option} with the option ${option}.`,
    });
  }
}

const DECOMPRESSORS = { none: (pieces: Pieces) => pieces, gzip: gunzip, zstd: unzstd };

function gunzip(pieces: Pieces): Pieces {
  const { createGunzip }: typeof import('node:zlib') = require('node:zlib');
  const source = Readable.from(pieces, { objectMode: false });
  // A failure of either stream reaches whoever iterates over the last.
  return pipeline(source, createGunzip({ chunkSize: GZIP_PIECE_BYTES }), () => {});
}

async function* transcode(pieces: Pieces, encoding: string): Pieces {
  const decoder = new TextDecoder(encoding, { fatal: true });
  for await (const piece of pieces) yield Buffer.from(decoder.decode(piece, { stream: true }));
  yield Buffer.from(decoder.decode());
}
