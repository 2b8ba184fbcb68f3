/** Failures in a row, after which a way of skipping is tried only now and then. */
const PATIENCE = 4;
const RETRY_EVERY = 16;

/** The bytes that a remote scan must have for a round trip to be worth a try, or lost in its time. */
const PROMISING_SCAN_BYTES = 1 << 20;
const LONG_SCAN_BYTES = 32 << 20;

/** What hangs on one try. */
export interface Stakes {
  /** Whether it would wait for a store across the network. */
  readonly isRemote: boolean;
  /** What it could save if the whole scan were like this row group. */
  readonly scanBytes: number;
  /** Whether the footer or the query gives a reason to expect that it will. */
  readonly isPromising: boolean;
}

/** Decides whether one way of skipping is worth its extra read, by how it has fared in this scan. */
export class Odds {
  private failures = 0;
  private declined = 0;
  private underWay = 0;
  private hasPaid = false;

  /** Whether a try on a hunch had better hear first how those under way have fared. */
  awaitsVerdict({ isRemote, isPromising }: Stakes, mostAtOnce: number): boolean {
    const isOpen = !this.hasPaid && this.failures < PATIENCE;
    return isOpen && !isRemote && !isPromising && this.underWay >= mostAtOnce;
  }

  /** If it does, `record` must follow. */
  favour({ isRemote, scanBytes, isPromising }: Stakes): boolean {
    const leastBytes = isPromising ? PROMISING_SCAN_BYTES : LONG_SCAN_BYTES;
    if (isRemote && scanBytes < leastBytes) return false;
    if (this.failures >= PATIENCE && ++this.declined % RETRY_EVERY !== 0) return false;
    this.underWay++;
    return true;
  }

  record(paid: boolean): void {
    this.underWay--;
    this.hasPaid ||= paid;
    this.failures = paid ? 0 : this.failures + 1;
  }
}
