import type { Reply } from '../remote/origin.ts';
import { Retries } from '../remote/retries.ts';
import type { Access } from '../storage.ts';
import { parseS3Path } from './address.ts';
import type { Call, S3Origin } from './s3-origin.ts';

/** The requests of a writer. Each of them may safely be sent twice. */
export class S3Requests {
  readonly access: Access;

  constructor(access: Access) {
    // They are no part of what a query has read.
    this.access = { ...access, counters: {} };
  }

  /** Its libraries take a while to load, which a warehouse in a folder does not wait for. */
  async origin(): Promise<S3Origin> {
    return new (await import('./s3-origin.ts')).S3Origin(this.access);
  }

  /** Tries again if `read` meets a passing fault, too. */
  async run<T>(
    path: string,
    call: Omit<Call, 'name'>,
    read: (reply: Reply) => Promise<T>,
  ): Promise<T> {
    const origin = await this.origin();
    const name = parseS3Path(path);
    const retries = new Retries(path, this.access, call.method ? 'write' : 'read');
    return retries.run(async (attempt) => read(await origin.call({ ...call, name }, attempt)));
  }

  status(path: string, call: Omit<Call, 'name'>): Promise<number> {
    return this.run(path, call, async (reply) => {
      reply.discard();
      return reply.status;
    });
  }
}
