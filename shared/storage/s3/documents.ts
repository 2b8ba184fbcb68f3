// The XML that S3 answers with.

import { unescape as decodePercents } from 'node:querystring';
import { XMLParser } from 'fast-xml-parser';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { Reply } from '../remote/origin.ts';

const MAX_DOCUMENT_BYTES = 16 * 1024 * 1024;

interface Document {
  readonly Error?: { readonly Code?: string; readonly Region?: string };
  readonly InitiateMultipartUploadResult?: { readonly UploadId?: string };
  readonly CompleteMultipartUploadResult?: unknown;
  readonly ListBucketResult?: {
    readonly Contents?: readonly {
      Key: string;
      Size: string;
      ETag?: string;
      LastModified?: string;
    }[];
    readonly EncodingType?: string;
    readonly IsTruncated?: string;
    readonly NextContinuationToken?: string;
  };
}

interface Complaint {
  readonly code: string | undefined;
  /** Where the bucket really is. */
  readonly region: string | undefined;
}

export interface ListingPage {
  readonly objects: readonly { key: string; size: number; etag: string; modifiedMs: number }[];
  /** What asks for the next page, if there is one. */
  readonly token: string | undefined;
}

const parser = new XMLParser({
  parseTagValue: false,
  trimValues: false,
  htmlEntities: true,
  isArray: (name) => name === 'Contents',
});

/** Empty if the body is no XML, such as the page of a proxy. */
export async function readDocument({ body }: Reply): Promise<Document> {
  const pieces: Uint8Array[] = [];
  let bytes = 0;
  for await (const piece of body) {
    bytes += piece.length;
    if (bytes > MAX_DOCUMENT_BYTES) return {};
    pieces.push(piece);
  }
  try {
    return parser.parse(Buffer.concat(pieces));
  } catch {
    return {};
  }
}

/** Leaves out the message and the rest, which can quote keys and tokens. */
export async function readComplaint(reply: Reply): Promise<Complaint> {
  const { Code, Region } = (await readDocument(reply)).Error ?? {};
  return { code: Code, region: reply.header('x-amz-bucket-region') ?? Region };
}

export async function readListing(reply: Reply, pattern: string): Promise<ListingPage> {
  const result = (await readDocument(reply)).ListBucketResult;
  const truncated = result?.IsTruncated === 'true';
  if (!result || (truncated && !result.NextContinuationToken)) {
    const message = `could not list "${pattern}": the endpoint does not answer as S3 does`;
    throw new ShoalError('ioError', message);
  }
  const objects = (result.Contents ?? []).map(({ Key, Size, ETag = '', LastModified = '' }) => ({
    key: result.EncodingType === 'url' ? decodePercents(Key.replaceAll('+', ' ')) : Key,
    size: Number(Size),
    etag: ETag,
    modifiedMs: Date.parse(LastModified),
  }));
  return { objects, token: truncated ? result.NextContinuationToken : undefined };
}
