/** What one query may take of each node. */
export interface QueryLimits {
  /** Set aside for it on admission. It may borrow what is neither used nor granted. */
  readonly grantBytes: number;
  /** It spills rather than hold more than this. */
  readonly memoryBytes?: number;
  /** The most slices that a segment engages. Beyond the node's own, it raises requests in flight. */
  readonly threads?: number;
}
