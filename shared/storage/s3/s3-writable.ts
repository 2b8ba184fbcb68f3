import { buffer } from 'node:stream/consumers';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { Access } from '../storage.ts';
import type { Draft, StoredEntry, Upload, WritableStorage } from '../writable.ts';
import { parseS3Path, pathOf } from './address.ts';
import { S3Requests } from './s3-requests.ts';
import { S3Upload } from './s3-upload.ts';

const NOT_FOUND = 404;
const PRECONDITION_FAILED = 412;
const REMOVALS_AT_ONCE = 32;

export class S3Writable implements WritableStorage {
  private readonly requests: S3Requests;

  constructor(access: Access) {
    this.requests = new S3Requests(access);
  }

  create(path: string): Upload {
    return new S3Upload(path, this.requests);
  }

  resume(path: string, draft: Draft): Pick<Upload, 'finish' | 'abort'> {
    return S3Upload.resume(path, this.requests, draft);
  }

  async put(path: string, bytes: Uint8Array): Promise<void> {
    await this.requests.status(path, { method: 'PUT', body: bytes });
  }

  async putIfAbsent(path: string, bytes: Uint8Array): Promise<boolean> {
    const status = await this.requests.status(path, {
      method: 'PUT',
      body: bytes,
      headers: { 'if-none-match': '*' },
      tolerated: PRECONDITION_FAILED,
    });
    if (status !== PRECONDITION_FAILED) return true;
    // What took the name may be an earlier attempt of this very call, whose reply was lost.
    const found = await this.get(path);
    return found !== undefined && Buffer.compare(found, bytes) === 0;
  }

  get(path: string): Promise<Uint8Array | undefined> {
    return this.requests.run(path, { tolerated: NOT_FOUND }, async (reply) => {
      const body = await buffer(reply.body);
      if (reply.status !== NOT_FOUND) return body;
      if (!body.includes('<Code>NoSuchBucket</Code>')) return undefined;
      throw new ShoalError('undefinedFile', `the bucket of "${path}" does not exist`);
    });
  }

  async *walk(folder: string): AsyncIterable<StoredEntry> {
    const { bucket, key } = parseS3Path(folder.endsWith('/') ? folder : `${folder}/`);
    const origin = await this.requests.origin();
    for await (const object of origin.objects({ bucket, key }, key)) {
      const { size, modifiedMs } = object;
      // Consoles make a folder of an empty object whose key ends in a slash.
      if (!object.key.endsWith('/')) {
        yield { path: pathOf({ bucket, key: object.key }), size, modifiedMs };
      }
    }
  }

  async remove(paths: readonly string[]): Promise<void> {
    const call = { method: 'DELETE', tolerated: NOT_FOUND } as const;
    for (let at = 0; at < paths.length; at += REMOVALS_AT_ONCE) {
      const some = paths.slice(at, at + REMOVALS_AT_ONCE);
      await Promise.all(some.map((path) => this.requests.status(path, call)));
    }
  }

  /** Nothing tells whose an unfinished upload is, so those are left to the bucket's rules. */
  async removeWrittenBy(writer: string, folder: string): Promise<void> {
    const { bucket, key } = parseS3Path(`${folder}/${writer}`);
    const origin = await this.requests.origin();
    const paths: string[] = [];
    for await (const object of origin.objects({ bucket, key }, key)) {
      paths.push(pathOf({ bucket, key: object.key }));
    }
    await this.remove(paths);
  }

  async removeFolder(folder: string): Promise<void> {
    const paths: string[] = [];
    for await (const { path } of this.walk(folder)) paths.push(path);
    await this.remove(paths);
  }
}
