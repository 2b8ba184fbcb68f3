import { defined } from '../../errors/assert.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import { extentOf, type Reply } from '../remote/origin.ts';
import { Transient } from '../remote/retries.ts';
import type { Draft, Upload } from '../writable.ts';
import { S3Requests } from './s3-requests.ts';

const PART_BYTES = 8 * 1024 * 1024;
/** S3 takes 10,000 parts, so they grow as the file does. */
const PARTS_OF_ONE_SIZE = 1000;
const NOT_FOUND = 404;
const ABORT_TIMEOUT_MS = 2000;

async function documentOf(reply: Reply) {
  return (await import('./documents.ts')).readDocument(reply);
}

/** One PUT for a small file. A large one goes in parts, each sent while the next is gathered. */
export class S3Upload implements Upload {
  private waiting: Uint8Array[] = [];
  private waitingBytes = 0;
  private size = 0;
  private uploadId: string | undefined;
  private readonly etags: Promise<string>[] = [];

  constructor(
    private readonly path: string,
    private readonly requests: S3Requests,
  ) {}

  static resume(path: string, requests: S3Requests, { id, etags, size }: Draft) {
    const upload = new S3Upload(path, requests);
    upload.uploadId = id;
    upload.size = size;
    return { finish: () => upload.join(etags), abort: () => upload.abort() };
  }

  async append(pieces: readonly Uint8Array[]): Promise<void> {
    for (let piece of pieces) {
      this.size += piece.length;
      for (let room = this.room(); piece.length > room; room = this.room()) {
        this.waiting.push(piece.subarray(0, room));
        piece = piece.subarray(room);
        await this.sendPart();
      }
      this.waiting.push(piece);
      this.waitingBytes += piece.length;
    }
  }

  async finish(): Promise<void> {
    if (this.uploadId === undefined) {
      await this.requests.status(this.path, { method: 'PUT', body: this.take() });
      return;
    }
    await this.join((await this.suspend()).etags);
  }

  /** However small the file, it goes in parts: they make no object until they are joined. */
  async suspend(): Promise<Draft> {
    await this.sendPart();
    const etags = await Promise.all(this.etags);
    return { id: defined(this.uploadId, 'id of an upload'), etags, size: this.size };
  }

  async abort(): Promise<void> {
    const { uploadId } = this;
    this.waiting = [];
    if (uploadId === undefined) return;
    await Promise.allSettled(this.etags);
    // The writer's own signal has often been aborted by now.
    const signal = AbortSignal.timeout(ABORT_TIMEOUT_MS);
    await new S3Requests({ ...this.requests.access, signal })
      .status(this.path, { method: 'DELETE', query: { uploadId } })
      .catch(() => {});
  }

  private async join(etags: readonly string[]): Promise<void> {
    const parts = etags.map(
      (etag, at) => `<Part><PartNumber>${at + 1}</PartNumber><ETag>${etag}</ETag></Part>`,
    );
    if (await this.complete(parts)) return;
    // The upload is unknown, as it is once an attempt whose reply was lost has completed it.
    const size = await this.requests.run(
      this.path,
      { headers: { range: 'bytes=-1' }, tolerated: NOT_FOUND },
      async (reply) => {
        reply.discard();
        return extentOf(reply).size;
      },
    );
    if (size !== this.size) throw this.failure('the store has dropped the upload');
  }

  private room(): number {
    return PART_BYTES * (1 + Math.floor(this.etags.length / PARTS_OF_ONE_SIZE)) - this.waitingBytes;
  }

  private take(): Uint8Array {
    this.waitingBytes = 0;
    return Buffer.concat(this.waiting.splice(0));
  }

  private async sendPart(): Promise<void> {
    this.uploadId ??= await this.begin();
    await this.etags.at(-1);
    const query = { partNumber: String(this.etags.length + 1), uploadId: this.uploadId };
    const call = { method: 'PUT', query, body: this.take() } as const;
    const etag = this.requests.run(this.path, call, async (reply) => {
      reply.discard();
      return reply.header('etag') ?? '';
    });
    // The next part, or the end, meets its failure.
    etag.catch(() => {});
    this.etags.push(etag);
  }

  private async begin(): Promise<string> {
    const call = { method: 'POST', query: { uploads: '' } } as const;
    const document = await this.requests.run(this.path, call, documentOf);
    const uploadId = document.InitiateMultipartUploadResult?.UploadId;
    if (uploadId) return uploadId;
    throw this.failure('the endpoint does not answer as S3 does');
  }

  /** False if the store does not know the upload. */
  private complete(parts: readonly string[]): Promise<boolean> {
    const body = Buffer.from(
      `<CompleteMultipartUpload>${parts.join('')}</CompleteMultipartUpload>`,
    );
    const query = { uploadId: this.uploadId };
    const call = { method: 'POST', query, body, tolerated: NOT_FOUND } as const;
    return this.requests.run(this.path, call, async (reply) => {
      const document = await documentOf(reply);
      if (reply.status === NOT_FOUND) return false;
      // S3 sends its 200 before it has joined the parts.
      if (document.CompleteMultipartUploadResult) return true;
      throw new Transient(document.Error?.Code ?? 'the reply was cut short');
    });
  }

  private failure(reason: string): ShoalError {
    return new ShoalError('ioError', `could not write "${this.path}": ${reason}`);
  }
}
