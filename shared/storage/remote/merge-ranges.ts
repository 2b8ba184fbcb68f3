import type { RangeRead } from '../storage.ts';

/** A longer range is fetched in parts, side by side. */
const MAX_REQUEST_BYTES = 8 * 1024 * 1024;
/** Ranges that are needed together bridge a gap that costs less than a request. */
const CHEAP_GAP_BYTES = 64 * 1024;
/** Other gaps may add this share to the bytes of a request. */
const MAX_WASTE = 0.25;

/** A range, and the index of the call that asked for it. */
export interface Part extends RangeRead {
  readonly call: number;
}

export interface MergedRequest {
  readonly start: number;
  end: number;
  wantedBytes: number;
  /** In the order of their offsets. They may overlap. */
  readonly parts: Part[];
}

function* partsOf(ranges: readonly RangeRead[], call: number): Iterable<Part> {
  for (const { offset, into } of ranges) {
    for (let at = 0; at < into.length; at += MAX_REQUEST_BYTES) {
      yield { call, offset: offset + at, into: into.subarray(at, at + MAX_REQUEST_BYTES) };
    }
  }
}

function admits({ start, end, wantedBytes, parts }: MergedRequest, part: Part): boolean {
  const bytes = part.offset + part.into.length - start;
  if (bytes > MAX_REQUEST_BYTES) return false;
  const gap = part.offset - end;
  if (gap <= (part.call === parts[parts.length - 1].call ? CHEAP_GAP_BYTES : 0)) return true;
  return bytes <= (wantedBytes + part.into.length) * (1 + MAX_WASTE);
}

/** The requests that cover the ranges of some calls, all on one file. */
export function mergeRanges(calls: readonly (readonly RangeRead[])[]): MergedRequest[] {
  const parts = calls.flatMap((ranges, call) => [...partsOf(ranges, call)]);
  const requests: MergedRequest[] = [];
  for (const part of parts.sort((a, b) => a.offset - b.offset)) {
    let request = requests.at(-1);
    if (!request || !admits(request, part)) {
      request = { start: part.offset, end: part.offset, wantedBytes: 0, parts: [] };
      requests.push(request);
    }
    request.parts.push(part);
    request.end = Math.max(request.end, part.offset + part.into.length);
    request.wantedBytes += part.into.length;
  }
  return requests;
}
