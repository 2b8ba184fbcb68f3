import type { MemoryBudget } from '../../shared/memory/budget.ts';
import type { NodeResources } from './stream-context.ts';

/** For tests: a node says what each query has left behind, which should be nothing. */
export const IS_AUDITED = process.env.SHOAL_AUDIT_MEMORY === '1';

/** Call once the query has freed what it knows of. If it was the last, all the pool is judged. */
export function audit(node: NodeResources, budget: MemoryBudget, isLast: boolean): string {
  const { pool, spill, scanner } = node;
  const blockBytes = isLast ? pool.usedBytesBeside(scanner.cacheOwners()) : budget.usedBytes;
  const fileBytes = spill.usedBytes(isLast ? undefined : budget.account);
  const spilledBytes = spill.writtenBytes(budget.account);
  return `audit ${JSON.stringify({ blockBytes, fileBytes, spilledBytes })}`;
}
