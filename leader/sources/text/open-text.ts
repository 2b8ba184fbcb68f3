// Opens a CSV or JSON file as UTF-8 text, however it is compressed or encoded.

import { Passage } from '../../../shared/formats/text/passage.ts';
import { PieceReader } from '../../../shared/formats/text/piece-reader.ts';
import type { Packing } from '../../../shared/formats/text/syntax.ts';
import { unpack } from '../../../shared/formats/text/unpack.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import { storageFor } from '../../../shared/storage/storage-for.ts';
import type { TextOptions } from './text-options.ts';

const HEAD_BYTES = 512 * 1024;
const USUAL_COMPRESSION_RATIO = 4;
const UTF16_MARKS = new Map([
  ['fffe', 'utf-16le'],
  ['feff', 'utf-16be'],
]);

export function compressionOf(
  path: string,
  { compression }: Pick<TextOptions, 'compression'>,
): Packing['compression'] {
  const suffix = /\.(gz|zst)(?:\?.*)?$/i.exec(path)?.[1].toLowerCase();
  return compression ?? (suffix === undefined ? 'none' : suffix === 'gz' ? 'gzip' : 'zstd');
}

/** An estimate, if the file is compressed. */
export function unpackedBytes(size: number, compression: Packing['compression']): number {
  return compression === 'none' ? size : size * USUAL_COMPRESSION_RATIO;
}

export interface OpenText {
  readonly file: ListedFile & Packing;
  readonly input: PieceReader;
}

export async function openText(
  listed: ListedFile,
  options: Pick<TextOptions, 'compression' | 'encoding'>,
  access: Access,
): Promise<OpenText> {
  const packing = { compression: compressionOf(listed.path, options), encoding: 'utf-8' };
  const open = async (file: OpenText['file']) => {
    const input = new PieceReader(unpack(storageFor(file.path, access), file));
    await input.fill(HEAD_BYTES + 1);
    return { file, input };
  };
  const raw = await open({ ...listed, ...packing });
  const marked = UTF16_MARKS.get(Buffer.concat(raw.input.peek(2)).toString('hex'));
  const encoding = marked ?? options.encoding ?? packing.encoding;
  if (encoding === packing.encoding) return raw;
  await raw.input.close();
  return open({ ...raw.file, encoding });
}

export function headOf(input: PieceReader): Passage {
  return Passage.of(input.peek(HEAD_BYTES), input.length <= HEAD_BYTES);
}

/** How a file is packed, and the start of its text. */
export async function readHead(...request: Parameters<typeof openText>) {
  const { file, input } = await openText(...request);
  await input.close();
  return { file, head: headOf(input) };
}
