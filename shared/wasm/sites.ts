import {
  pagedBytes,
  ROOM_BYTES,
  ROOMS,
  type Slab,
  sharedMemory,
  slabMark,
} from '../memory/annex.ts';
import type { Kernel } from './assemble.ts';
import { type Kernels, linkerOf } from './instantiate.ts';

interface Elements extends ArrayBufferView {
  readonly BYTES_PER_ELEMENT: number;
}

let slabs: readonly Slab[] = [];
let roomOffset = 0;
/** For the kernels of arrays that are in no slab, and so have to be copied. */
let spare: Slab | undefined;

/** Lets this thread's kernels work on the pool in place. No other thread may have that number. */
export function enterSlabs(all: readonly Slab[], slice: number): void {
  if (slice >= ROOMS) return;
  slabs = all;
  roomOffset = slice * ROOM_BYTES;
}

function slabOf(buffer: ArrayBufferLike): Slab | undefined {
  const mark = slabMark(buffer);
  return slabs.find((slab) => slabMark(slab.buffer) === mark);
}

/** One slab, as a slice's kernels see it. */
export interface Home {
  readonly slab: Slab;
  /** The address of this thread's room. */
  readonly room: number;
  holds(array: ArrayBufferView): boolean;
}

/** Undefined if this thread has no room there. */
export function homeIn(buffer: ArrayBuffer): Home | undefined {
  const slab = slabOf(buffer);
  const known = new WeakMap<ArrayBufferLike, boolean>();
  function holds({ buffer: other }: ArrayBufferView): boolean {
    if (!known.has(other)) known.set(other, slabOf(other) === slab);
    return known.get(other) === true;
  }
  return slab && { slab, room: pagedBytes(buffer) + roomOffset, holds };
}

/** Some kernels, bound to one memory. */
export class Site<Name extends string> {
  readonly bytes: Buffer;

  constructor(
    readonly kernels: Kernels<Name>,
    buffer: ArrayBuffer,
    /** The address of this thread's room, which all kernels share: it keeps nothing for long. */
    readonly room: number,
    private readonly siteOf: (array: ArrayBufferView) => Site<Name>,
  ) {
    this.bytes = Buffer.from(buffer);
  }

  holds(array: ArrayBufferView): boolean {
    return this.room > 0 && this.siteOf(array) === this;
  }

  /** The address of some elements: their own, or else that of a copy at `spot` in the room. */
  reach(array: Elements, first: number, count: number, spot: number): number {
    const address = array.byteOffset + first * array.BYTES_PER_ELEMENT;
    if (this.holds(array)) return address;
    const length = count * array.BYTES_PER_ELEMENT;
    const copy = this.room + spot;
    // Unlike `set`, this is a plain memcpy on shared memory too.
    if (length > 0)
      this.bytes.fill(new Uint8Array(array.buffer, address, length), copy, copy + length);
    return copy;
  }
}

/** Gives a way to find the kernels that can reach an array in place, if any can. */
export function sitesOf<Name extends string>(
  kernels: () => Readonly<Record<Name, Kernel>>,
): (array: ArrayBufferView) => Site<Name> {
  const link = linkerOf(kernels, 'shared');
  const sites = new WeakMap<ArrayBufferLike, Site<Name>>();

  function siteOf({ buffer }: ArrayBufferView): Site<Name> {
    return sites.get(buffer) ?? open(buffer);
  }

  function open(buffer: ArrayBufferLike): Site<Name> {
    const slab = slabOf(buffer);
    if (!slab) spare ??= sharedMemory(ROOM_BYTES);
    const memory = slab ?? (spare as Slab);
    const room = slab ? pagedBytes(slab.buffer) + roomOffset : 0;
    const site = sites.get(memory.buffer) ?? new Site(link(memory), memory.buffer, room, siteOf);
    sites.set(memory.buffer, site).set(buffer, site);
    return site;
  }

  return siteOf;
}
