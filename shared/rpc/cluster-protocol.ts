import { shoal } from '../../proto/generated/cluster.js';
import type { Secret } from '../storage/secret.ts';
import type { FirstRows } from '../task/exchange.ts';
import type { NodeFigures } from '../task/node-figures.ts';
import type { StreamProgress, StreamReport } from '../task/stream-report.ts';
import type { StreamTask } from '../task/stream-task.ts';
import { defineMethod } from './method.ts';

const { FetchReply, LeaderMessage, NodeMessage, Signed } = shoal.cluster;

export const CONTROL = {
  join: defineMethod('/shoal.cluster.Control/Join', 'both', NodeMessage, LeaderMessage),
};

export const EXCHANGE = {
  probe: defineMethod('/shoal.cluster.Exchange/Probe', 'neither', Signed, Signed),
  fetch: defineMethod('/shoal.cluster.Exchange/Fetch', 'response', Signed, FetchReply),
};

export const DEFAULT_HEARTBEAT_TIMEOUT_MS = 10_000;
export const HEARTBEATS_PER_TIMEOUT = 10;
export const DEFAULT_DRAIN_TIMEOUT_MS = 20_000;

/** A node that has lost its leader dials it at least this often. */
export const MAX_REDIAL_PAUSE_MS = 1000;

/** How long either side waits for the other to answer while a node joins. */
export const JOIN_TIMEOUT_MS = 15_000;

/** The leader alone decides which modules a node keeps, so the two cannot disagree. */
export interface CodeDelta {
  /** By hash. */
  readonly add: ReadonlyMap<string, string>;
  /** To forget once the task has taken what it needs. */
  readonly evict: readonly string[];
}

/** What a node found of a file under the leader's --data: nothing, its bytes, or an obstacle. */
export interface DataSight {
  readonly bytes?: Uint8Array;
  readonly fault?: string;
}

/** From the leader. A command with an `id` is answered by the event with the same one. */
export type Command =
  | { readonly kind: 'heartbeat' }
  | { readonly kind: 'probe'; readonly id: number; readonly address: string }
  | { readonly kind: 'forget'; readonly address: string }
  | {
      readonly kind: 'readData';
      readonly id: number;
      readonly root: string;
      readonly name: string;
      readonly secret: Secret;
    }
  | { readonly kind: 'measure'; readonly id: number }
  | { readonly kind: 'admit' }
  | {
      readonly kind: 'run';
      readonly id: number;
      readonly task: Omit<StreamTask, 'nodes'>;
      /** Absent if they are those of the last task, or else n nodes would cost n² a stream. */
      readonly nodes?: StreamTask['nodes'];
      readonly code: CodeDelta;
    }
  | { readonly kind: 'stop'; readonly query: string; readonly stream: number }
  | { readonly kind: 'release'; readonly query: string };

export type NodeEvent =
  | { readonly kind: 'heartbeat' }
  /** The node wants no new queries, and to be dismissed when it has none. */
  | { readonly kind: 'draining' }
  | { readonly kind: 'probed'; readonly id: number; readonly reached: boolean }
  | { readonly kind: 'dataRead'; readonly id: number; readonly sight: DataSight }
  | { readonly kind: 'measured'; readonly id: number; readonly figures: NodeFigures }
  | { readonly kind: 'progress'; readonly id: number; readonly progress: StreamProgress }
  | { readonly kind: 'rows'; readonly id: number; readonly rows: FirstRows }
  | {
      readonly kind: 'report';
      readonly id: number;
      readonly report: StreamReport;
      readonly rows?: FirstRows;
    };
