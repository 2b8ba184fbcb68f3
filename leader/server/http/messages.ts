// What the console and the leader say to each other. Both come from one build, so it may change.

import type { NodeFigures } from '../../../shared/task/node-figures.ts';
import type { QueryProfile } from '../../profile/document.ts';

export interface Failure {
  readonly sqlState: string;
  readonly message: string;
  readonly hint?: string;
}

export interface SessionState {
  readonly user: string;
  readonly transaction: 'idle' | 'implicit' | 'open' | 'failed';
}

/** Values are the text that the shell prints, so that no digit is lost. */
export type Row = readonly (string | null)[];

export interface Rows {
  readonly columns: readonly { name: string; type: string; isNumeric: boolean }[];
  readonly rows: readonly Row[];
  /** The limit at which the query was stopped. */
  readonly cutBy?: 'rows' | 'size';
}

export interface Outcome {
  readonly queryId?: number;
  readonly elapsedMs: number;
  readonly notices: readonly Failure[];
  readonly command?: string;
  readonly rowsAffected?: number;
  readonly result?: Rows;
  /** The offset is into the script. */
  readonly error?: Failure & { readonly offset?: number };
}

export type RunEvent =
  { readonly kind: 'started'; readonly queryId?: number } | ({ readonly kind: 'ended' } & Outcome);

export interface ListedRelation {
  readonly kind: 'table' | 'view' | 'system';
  readonly schema: string;
  readonly name: string;
  /** Quoted where SQL needs it. */
  readonly sqlSchema: string;
  readonly sqlName: string;
}

export interface ListedColumn {
  readonly name: string;
  readonly sqlName: string;
  readonly type: string;
  readonly keys: readonly string[];
}

export interface ListedQuery {
  readonly id: number;
  readonly user?: string;
  readonly status: 'planning' | 'queued' | 'running' | 'success' | 'failed' | 'canceled';
  readonly sql: string;
  readonly error?: string;
  readonly startMs: number;
  readonly elapsedMs: number;
  readonly hasEnded: boolean;
  readonly progress: number;
  readonly rows: number;
  readonly scanBytes: number;
  readonly peakBytes: number;
  readonly alerts: number;
}

export interface QueryList {
  readonly running: readonly ListedQuery[];
  /** The first of the `matches`. */
  readonly ended: readonly ListedQuery[];
  readonly matches: number;
}

export interface QueryDetail {
  readonly query: ListedQuery;
  /** Whether the history has only the start of its SQL. */
  readonly isCut: boolean;
  readonly profile?: QueryProfile;
  /** The runs of the same plan that succeeded, and this one, oldest first. */
  readonly runs: readonly ListedQuery[];
}

/** As `stv_nodes` has it: the leader is node -1, and a node that does not answer has no figures. */
export interface ListedNode extends Partial<NodeFigures> {
  readonly node: number;
  readonly address: string;
  readonly slices?: number;
  readonly poolBytes?: number;
}

/** What a GET of each path under /api gives. */
export interface Readings {
  session: SessionState;
  relations: readonly ListedRelation[];
  columns: readonly ListedColumn[];
  queries: QueryList;
  query: QueryDetail;
  code: { readonly code?: string };
  nodes: readonly ListedNode[];
}
