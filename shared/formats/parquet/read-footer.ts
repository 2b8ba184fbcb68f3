import { ShoalError } from '../../errors/shoal-error.ts';
import type { OpenFile } from '../../storage/open-file.ts';
import { isRemote } from '../../storage/storage-for.ts';
import { blameFile, expectValid } from './corruption.ts';
import { type Footer, MAGIC, parseFooter } from './footer.ts';

const ENCRYPTED_MAGIC = 'PARE';
/** The footer's length and the magic. */
const TRAILER_BYTES = 8;
const FIRST_READ_BYTES = 64 * 1024;
const MAX_FOOTER_BYTES = 256 * 1024 * 1024;

async function readRange(file: OpenFile, offset: number, length: number): Promise<Buffer> {
  const into = Buffer.allocUnsafe(length);
  await file.read([{ offset, into }]);
  return into;
}

/** Says why a file that does not end as Parquet should cannot be read. */
async function diagnose(file: OpenFile, ending: string): Promise<ShoalError> {
  const { path, size } = file;
  if (size === 0) return new ShoalError('dataCorrupted', `file "${path}" is empty`);
  if (ending === ENCRYPTED_MAGIC) {
    return new ShoalError('featureNotSupported', `Parquet file "${path}" is encrypted`);
  }
  const head = await readRange(file, 0, Math.min(size, MAGIC.length));
  if (head.toString('latin1') !== MAGIC) {
    return new ShoalError('dataCorrupted', `file "${path}" is not a Parquet file`);
  }
  return new ShoalError('dataCorrupted', `Parquet file "${path}" is truncated: it has no footer`, {
    hint: 'It may still be being written, or was only partly copied.',
  });
}

export interface FetchedFooter extends Footer {
  /** Of a remote file, its bytes and the trailer: who is sent them needs no request. */
  readonly tail?: Uint8Array;
}

export async function readFooter(file: OpenFile): Promise<FetchedFooter> {
  const { path, size } = file;
  const tailBytes = Math.min(size, Math.max(file.tail?.length ?? FIRST_READ_BYTES, TRAILER_BYTES));
  const tail = await readRange(file, size - tailBytes, tailBytes);
  const ending = tail.subarray(-MAGIC.length).toString('latin1');
  if (ending !== MAGIC || size < MAGIC.length + TRAILER_BYTES) throw await diagnose(file, ending);

  const length = tail.readUInt32LE(tailBytes - TRAILER_BYTES);
  const start = size - TRAILER_BYTES - length;
  blameFile(path, 'the footer', () => expectValid(start >= MAGIC.length, 'an impossible length'));
  if (length > MAX_FOOTER_BYTES) {
    throw new ShoalError('programLimitExceeded', `the footer of "${path}" is over 256 MiB`);
  }
  const missing = size - tailBytes - start;
  const bytes =
    missing > 0
      ? Buffer.concat([await readRange(file, start, missing), tail])
      : tail.subarray(-missing);
  const footer = blameFile(path, 'the footer', () =>
    parseFooter(bytes.subarray(0, length), start, path),
  );
  return isRemote(path) ? { ...footer, tail: new Uint8Array(bytes) } : footer;
}
