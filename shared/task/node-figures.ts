/** Hits and misses count from the start of the process. */
export interface CacheFigures {
  readonly entries: number;
  readonly bytes: number;
  readonly capacityBytes: number;
  readonly hits: number;
  readonly misses: number;
}

export type Caches = Readonly<Partial<Record<'code' | 'footers' | 'columns', CacheFigures>>>;

/** How a node is at this moment. */
export interface NodeFigures {
  /** Since 1970. */
  readonly startMs: number;
  readonly residentBytes: number;
  /** With the cached columns. */
  readonly poolUsedBytes: number;
  /** On its disk now. */
  readonly spillBytes: number;
  /** To other nodes, since it started. */
  readonly sentBytes: number;
  readonly queries: number;
  readonly caches: Caches;
}
