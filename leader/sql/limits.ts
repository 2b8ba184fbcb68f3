import { ShoalError } from '../../shared/errors/shoal-error.ts';

export const MAX_STATEMENT_LENGTH = 16 * 1024 * 1024;
export const MAX_PARAMETERS = 65_535;
export const MAX_COLUMNS = 10_000;
export const MAX_COMMON_TABLES = 500;

const MAX_DEPTH = 500;

/** A query becomes several plan nodes, so it counts as several levels. */
export const QUERY_LEVELS = 3;

/** INTERSECT and EXCEPT become as many nodes as a subquery, and the parser alone counts them. */
export const SET_OPERATION_LEVELS = 2 * (QUERY_LEVELS + 1);

export function tooLarge(what: string, limit: number, offset?: number): ShoalError {
  const message = `too many ${what}: the limit is ${limit.toLocaleString('en-US')}`;
  return new ShoalError('programLimitExceeded', message, { offset });
}

/** Every later phase recurses over the trees built here, so their height is bounded once. */
export class Depth {
  private levels = 0;
  /** The deepest level that the open node has reached, and the same for each node around it. */
  private deepest = 0;
  private readonly around: number[] = [];

  enter(offset: number, levels = 1): void {
    this.levels += levels;
    if (this.levels > MAX_DEPTH) throw tooDeep(offset);
    this.around.push(this.deepest);
    this.deepest = this.levels;
  }

  leave(levels = 1): void {
    this.levels -= levels;
    this.deepest = Math.max(this.deepest, this.around.pop() ?? 0);
  }

  /**
   * What has been read becomes a left operand, so a chain grows tall without any recursion.
   * Parentheses count here but leave no node, hence the slack; binding applies the exact limit.
   */
  sink(offset: number, levels = 1): void {
    this.deepest += levels;
    if (this.deepest > 2 * MAX_DEPTH) throw tooDeep(offset);
  }
}

function tooDeep(offset: number): ShoalError {
  return tooLarge('levels of nesting', MAX_DEPTH, offset);
}
