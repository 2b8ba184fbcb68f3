import { LRUCache } from 'lru-cache';
import type { CodeDelta } from '../../shared/rpc/cluster-protocol.ts';
import type { CacheFigures } from '../../shared/task/node-figures.ts';

const NODE_BUDGET_BYTES = 32 * 2 ** 20;

/** The leader's record of the modules that one node holds. */
export class ShippedCode {
  private readonly held: LRUCache<string, true>;
  private readonly evicted: string[] = [];
  private hits = 0;
  private misses = 0;

  constructor(private readonly budgetBytes = NODE_BUDGET_BYTES) {
    this.held = new LRUCache({
      maxSize: budgetBytes,
      dispose: (_, hash) => this.evicted.push(hash),
    });
  }

  /** What the node must be told, for it to have `modules` and to stay within its budget. */
  deltaFor(modules: ReadonlyMap<string, string>): CodeDelta {
    const add = new Map([...modules].filter(([hash]) => !this.held.get(hash)));
    for (const [hash, code] of add) {
      this.held.set(hash, true, { size: Math.min(code.length, this.budgetBytes) });
    }
    this.hits += modules.size - add.size;
    this.misses += add.size;
    return { add, evict: this.evicted.splice(0) };
  }

  figures(): CacheFigures {
    const { held, budgetBytes: capacityBytes, hits, misses } = this;
    return { entries: held.size, bytes: held.calculatedSize, capacityBytes, hits, misses };
  }
}
