import { messageOf } from '../../errors/message-of.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import { bytesOf } from '../../memory/copy-bytes.ts';
import { publicPath } from '../../storage/public-path.ts';

/** Whatever goes wrong in `decode` is the fault of the file, and the error names it. */
export function decoding<T>(what: string, path: string, decode: () => T): T {
  try {
    return decode();
  } catch (error) {
    const file = `the Iceberg ${what} "${publicPath(path)}"`;
    if (error instanceof ShoalError && error.condition === 'featureNotSupported') {
      throw new ShoalError(error.condition, `cannot read ${file}: ${error.message}`, error);
    }
    throw new ShoalError('dataCorrupted', `${file} is damaged: ${messageOf(error)}`);
  }
}

/** A part of some JSON or Avro from outside, which is checked as it is taken apart. */
export class Part {
  constructor(
    readonly value: unknown,
    private readonly name = 'its content',
  ) {}

  /** Undefined if it is absent or null. */
  find(key: string): Part | undefined {
    const { value } = this;
    if (typeof value !== 'object' || value === null) throw this.isNot('an object');
    const found: unknown = value instanceof Map ? value.get(key) : Reflect.get(value, key);
    return found === undefined || found === null ? undefined : new Part(found, `"${key}"`);
  }

  get(key: string): Part {
    const found = this.find(key);
    if (!found) throw new Error(`"${key}" is missing`);
    return found;
  }

  text(): string {
    if (typeof this.value !== 'string') throw this.isNot('text');
    return this.value;
  }

  integer(): number {
    if (!Number.isSafeInteger(this.value)) throw this.isNot('a whole number');
    return Number(this.value);
  }

  count(): number {
    if (this.integer() < 0) throw this.isNot('a count');
    return this.integer();
  }

  long(): bigint {
    return typeof this.value === 'bigint' ? this.value : BigInt(this.integer());
  }

  bytes(): Buffer {
    if (!(this.value instanceof Uint8Array)) throw this.isNot('binary');
    return bytesOf(this.value);
  }

  items(): Part[] {
    if (!Array.isArray(this.value)) throw this.isNot('a list');
    return this.value.map((item) => new Part(item, `an item of ${this.name}`));
  }

  /** The items of a list that may be absent. */
  list(key: string): Part[] {
    return this.find(key)?.items() ?? [];
  }

  /** The entries of a map that may be absent. */
  map(key: string): ReadonlyMap<unknown, unknown> {
    const value = this.find(key)?.value ?? {};
    return value instanceof Map ? value : new Map(Object.entries(value));
  }

  /** The same, of text. */
  texts(key: string): Map<string, string> {
    const given = [...this.map(key)].filter(([, value]) => value !== null);
    return new Map(given.map(([name, value]) => [String(name), String(value)]));
  }

  private isNot(kind: string): Error {
    return new Error(`${this.name} is not ${kind}`);
  }
}
