import type { WritableStorage } from '../../shared/storage/writable.ts';
import { unlessSlow } from './unless-slow.ts';

const BLOCK_IDS = 10_000;
/** An id is an INTEGER, since PostgreSQL's protocol has a session's in 32 bits. Then they start again. */
const BLOCKS = Math.floor(2 ** 31 / BLOCK_IDS);
/** A claim outlasts any leader's wait between listing the claims and making its own. */
const KEPT_CLAIMS = 50;
const CLAIM_NAME = /\/(\d{12})$/;
const MAX_START_DELAY_MS = 2000;

/** Sessions and statements share one sequence, so that CANCEL can take the id of either. */
export interface IdSource {
  next(): number;
}

/** For a warehouse that ends with its leader. */
export function countedIds(): IdSource {
  let last = 0;
  return {
    next() {
      last = (last % (BLOCKS * BLOCK_IDS - 1)) + 1;
      return last;
    },
  };
}

/**
 * Ids that no other leader of the warehouse gives, now or later: a leader claims a block of them
 * by being the first to create its file. If it cannot, it counts on, and tries again.
 */
export class ClaimedIds implements IdSource {
  private block = 1;
  private used = 0;
  private isClaimed = false;
  /** Claimed ahead, so that `next` never waits. */
  private spare?: number;
  private claiming?: Promise<void>;

  private constructor(
    private readonly folder: string,
    private readonly storage: WritableStorage,
  ) {}

  static async open(folder: string, storage: WritableStorage): Promise<ClaimedIds> {
    const ids = new ClaimedIds(folder, storage);
    await unlessSlow(ids.replenish(), MAX_START_DELAY_MS);
    return ids;
  }

  next(): number {
    if (this.used === BLOCK_IDS - 1) {
      this.enter(this.spare ?? this.block + 1);
      this.isClaimed = this.spare !== undefined;
      this.spare = undefined;
    }
    if (this.used === BLOCK_IDS / 2) void this.replenish();
    return (this.block % BLOCKS) * BLOCK_IDS + ++this.used;
  }

  /** Claims the block in use, or the next, if that is due. It never rejects. */
  async replenish(): Promise<void> {
    if (this.isClaimed && (this.spare !== undefined || this.used < BLOCK_IDS / 2)) return;
    this.claiming ??= this.claim()
      // The history's own writes fail too, and tell why.
      .catch(() => {})
      .finally(() => {
        this.claiming = undefined;
      });
    await this.claiming;
  }

  private async claim(): Promise<void> {
    const claims = await this.claims();
    let block = Math.max((claims.at(-1) ?? 0) + 1, this.block + Number(this.isClaimed));
    for (; ; block++) {
      // Even unclaimed, these are ids that the history does not have yet.
      if (!this.isClaimed && block > this.block) this.enter(block);
      if (await this.storage.putIfAbsent(this.pathOf(block), new Uint8Array())) break;
    }
    if (block > this.block) this.spare = block;
    else this.isClaimed = block === this.block;
    await this.storage.remove(claims.slice(0, -KEPT_CLAIMS).map((old) => this.pathOf(old)));
  }

  private enter(block: number): void {
    this.block = block;
    this.used = 0;
  }

  private async claims(): Promise<number[]> {
    const blocks = [];
    for await (const { path } of this.storage.walk(this.folder)) {
      const match = CLAIM_NAME.exec(path);
      if (match) blocks.push(Number(match[1]));
    }
    return blocks;
  }

  private pathOf(block: number): string {
    return `${this.folder}/${`${block}`.padStart(12, '0')}`;
  }
}
