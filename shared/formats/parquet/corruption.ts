import { Miss } from '../../errors/miss.ts';
import { ShoalError } from '../../errors/shoal-error.ts';

/** Throws if the bytes break the format. `blameFile` adds the file's name on the way out. */
export function expectValid(condition: unknown, fault: string): asserts condition {
  if (!condition) throw new Error(fault);
}

export function faultOf(error: unknown): string {
  // The runtime's own words for these would mean nothing to the user.
  const generic = error instanceof RangeError || error instanceof TypeError;
  return error instanceof Error && !generic ? error.message : 'malformed data';
}

/** Runs a parser. Whatever it trips over, such as a read past the end, is the file's fault. */
export function blameFile<T>(path: string, part: string, parse: () => T): T {
  try {
    return parse();
  } catch (error) {
    if (error instanceof ShoalError || error instanceof Miss) throw error;
    const fault = faultOf(error);
    throw new ShoalError('dataCorrupted', `Parquet file "${path}" is corrupt: ${fault} in ${part}`);
  }
}
