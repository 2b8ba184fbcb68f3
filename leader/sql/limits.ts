import { ShoalError } from '../../shared/errors/shoal-error.ts';

export const MAX_STATEMENT_LENGTH = 16 * 1024 * 1024;
export const MAX_PARAMETERS = 65_535;
export const MAX_COLUMNS = 10_000;
export const MAX_COMMON_TABLES = 500;

const MAX_DEPTH = 500;

/** A query becomes several plan nodes, so it counts as several levels. */
export const QUERY_LEVELS = 3;

export function tooLarge(what: string, limit: number, offset?: number): ShoalError {
  const message = `too many ${what}: the limit is ${limit.toLocaleString('en-US')}`;
  return new ShoalError('programLimitExceeded', message, { offset });
}

/** Every later phase recurses over the trees built here, so their height is bounded once. */
export class Depth {
  private levels = 0;

  enter(offset: number, levels = 1): void {
    this.levels += levels;
    if (this.levels > MAX_DEPTH) throw tooLarge('levels of nesting', MAX_DEPTH, offset);
  }

  leave(levels = 1): void {
    this.levels -= levels;
  }
}
