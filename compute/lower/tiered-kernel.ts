import { assert } from '../../shared/errors/assert.ts';
import { ROOM_BYTES } from '../../shared/memory/annex.ts';
import { type KernelFunction, loadScript, type Tier } from '../../shared/runtime/loader.ts';
import { linkerOf } from '../../shared/wasm/instantiate.ts';
import type { Home } from '../../shared/wasm/sites.ts';
import { INPUT_BYTES, isArrayKind, type Kind, kindOf } from './inputs.ts';
import { lowerKernel } from './lower-kernel.ts';
import { type KernelSyntax, readKernel } from './read-kernel.ts';
import { refuse, type Statement, Unlowerable } from './syntax.ts';

/** For tests: `off`, or `always`, which lowers a kernel at its first call. */
const MODE = process.env.SHOAL_WASM_KERNELS;
/** Tests also have every index checked. */
const IS_CHECKED = process.env.SHOAL_CHECK_PLANS === '1';
/** A kernel that has had so many rows is lowered. */
const HOT_ROWS = MODE === 'always' ? 0 : 256;
const MAX_VARIANTS = 8;
/** A longer kernel might outgrow the room with its frame, or WebAssembly's limits with its locals. */
const MAX_SOURCE_CHARACTERS = 1 << 16;
/** The address of an array that WebAssembly cannot reach. */
const ELSEWHERE = -1;

/** Runs on the inputs that are in the frame. */
type Variant = () => number;

/** A parameter that the kernel reads, or one of its module's lists. */
class Slot {
  kind: Kind = 'other';
  /** The last argument, if no number, and where it lies. */
  seen: unknown;
  address = 0;
  length = 0;

  constructor(
    readonly name: string,
    /** Among the parameters, or else -1. */
    readonly position: number,
    readonly list: unknown,
  ) {}
}

/** Gives the way to have a module's kernels run as WebAssembly, on the arrays of one slab. */
export function tierIn(home: Home): Tier | undefined {
  if (MODE === 'off') return undefined;
  const frame = new DataView(home.slab.buffer, home.room, ROOM_BYTES);
  return (plain, lists, moduleName) => {
    const kernel = new TieredKernel(plain, { home, frame, lists, moduleName });
    return (...args) => kernel.call(args);
  };
}

interface Setting {
  readonly home: Home;
  readonly frame: DataView;
  readonly lists: Readonly<Record<string, unknown>>;
  readonly moduleName: string;
}

/** A kernel that starts as JavaScript, and is lowered for each mix of kinds that its inputs have. */
class TieredKernel {
  private rows = 0;
  private syntax: KernelSyntax | undefined;
  private slots: readonly Slot[] = [];
  private readonly variants = new Map<string, Variant>();
  /** For the kinds that the slots have now. */
  private variant: Variant | undefined;
  private isRefused = false;

  constructor(
    private readonly plain: KernelFunction,
    private readonly setting: Setting,
  ) {}

  /** The first argument is the number of rows. */
  call(args: readonly unknown[]): unknown {
    this.rows += args[0] as number;
    const variant = this.rows >= HOT_ROWS && !this.isRefused ? this.variantFor(args) : undefined;
    return variant ? variant() : this.plain(...args);
  }

  private variantFor(args: readonly unknown[]): Variant | undefined {
    try {
      this.syntax ??= this.read();
      if (!this.fillFrame(args)) return undefined;
      this.variant ??= this.findVariant(this.syntax);
      return this.variant;
    } catch (error) {
      if (!(error instanceof Unlowerable)) throw error;
      this.isRefused = true;
      return undefined;
    }
  }

  private read(): KernelSyntax {
    const source = this.plain.toString();
    if (source.length > MAX_SOURCE_CHARACTERS) refuse('so long a kernel');
    const syntax = readKernel(source);
    const { parameters, names } = syntax;
    const { lists } = this.setting;
    this.slots = [...parameters, ...Object.keys(lists)]
      .filter((name) => names.has(name))
      .map((name) => new Slot(name, parameters.indexOf(name), lists[name]));
    return syntax;
  }

  /** False if an array is out of reach. */
  private fillFrame(args: readonly unknown[]): boolean {
    const { slots } = this;
    const { frame } = this.setting;
    for (let index = 0; index < slots.length; index++) {
      const slot = slots[index];
      const input = slot.position < 0 ? slot.list : args[slot.position];
      const at = index * INPUT_BYTES;
      if (typeof input === 'number') {
        const isWord = slot.kind !== 'double' && Object.is(input | 0, input);
        this.noteKind(slot, isWord ? 'word' : 'double');
        if (isWord) frame.setInt32(at, input, true);
        else frame.setFloat64(at, input, true);
        continue;
      }
      if (input !== slot.seen) this.locate(slot, input);
      if (slot.address === ELSEWHERE) return false;
      frame.setInt32(at, slot.address, true);
      frame.setInt32(at + 4, slot.length, true);
    }
    return true;
  }

  private locate(slot: Slot, input: unknown): void {
    const kind = kindOf(input);
    this.noteKind(slot, kind);
    const array = isArrayKind(kind) ? (input as Uint8Array) : undefined;
    slot.length = array?.length ?? 0;
    if (!array || slot.length === 0) slot.address = 0;
    else slot.address = this.setting.home.holds(array) ? array.byteOffset : ELSEWHERE;
    // An array on the heap must not outlive its query.
    slot.seen = slot.address === ELSEWHERE || kind === 'other' ? undefined : input;
  }

  private noteKind(slot: Slot, kind: Kind): void {
    if (kind === slot.kind) return;
    slot.kind = kind;
    this.variant = undefined;
  }

  private findVariant({ body }: KernelSyntax): Variant | undefined {
    const { variants } = this;
    const key = this.slots.map(({ kind }) => kind).join();
    if (!variants.has(key) && variants.size < MAX_VARIANTS) variants.set(key, this.lower(body));
    return variants.get(key);
  }

  private lower(body: Statement): Variant {
    const { home, moduleName } = this.setting;
    const { kernel, failures } = lowerKernel(body, this.slots, IS_CHECKED);
    // V8 shares the machine code of equal modules, which a bypassed code cache must not get.
    const run = linkerOf(() => ({ [moduleName]: kernel }), 'shared')(home.slab)[moduleName];
    return () => {
      const count = run(home.room);
      if (count >= 0) return count;
      const failure = failures.get(count);
      assert(failure !== undefined, `${this.plain.name} keeps within its arrays`);
      return loadScript(`runtime.${failure}`, 'failure.js');
    };
  }
}
