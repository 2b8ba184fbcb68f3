import { deflateRawSync, inflateRawSync } from 'node:zlib';
import type { RoleId } from '../catalog/access-objects.ts';
import type { QueryProfile } from '../profile/document.ts';
import type { StatementRecord, Status, Usage } from '../workload/running.ts';

/** All that a list of statements needs. It is stored as JSON, so its fields are part of the format. */
export interface Summary {
  readonly id: number;
  readonly session: number;
  readonly user: RoleId;
  readonly sql: string;
  readonly type?: string;
  readonly status: Status;
  readonly error?: string;
  readonly startMs: number;
  readonly endMs?: number;
  readonly progress: number;
  readonly queuedMs: number;
  readonly spilledBytes: number;
  readonly actual: Usage;
  readonly estimate?: Usage;
  /** Absent if it has no profile. */
  readonly digest?: Digest;
}

interface Digest {
  readonly totalMs: number;
  readonly planningMs: number;
  readonly compileMs: number;
  readonly executionMs: number;
  readonly planKey?: string;
  readonly segmentsCompiled: number;
  readonly segmentsReused: number;
  readonly alerts: number;
}

/** A statement that runs or has ended, on this leader or another. */
export interface KnownStatement {
  readonly summary: Summary;
  /** It may have to be unpacked, so ask only for those that are wanted. */
  profile(): QueryProfile | undefined;
}

/** As it is kept, in memory and in a file. */
export interface PackedStatement {
  readonly summary: Summary;
  /** Its JSON, deflated, in base 64. */
  readonly profile?: string;
}

export function fromRecord(record: StatementRecord): KnownStatement {
  const profile = record.profile();
  const { id, session, user, sql, type, status, error, startMs, endMs } = record;
  const { progress, queuedMs, spilledBytes, estimate } = record;
  const summary = {
    id,
    session,
    user,
    sql,
    type,
    status,
    error,
    startMs,
    endMs,
    progress,
    queuedMs,
    spilledBytes,
    estimate,
    actual: { ...record.actual },
    digest: profile && digestOf(profile),
  };
  return { summary, profile: () => profile };
}

/** A profile is small, so setting up zlib's usual tables would be much of the work. */
const QUICK_DEFLATE = { level: 1, memLevel: 5, windowBits: 13, chunkSize: 4000 };

export function pack(statement: KnownStatement): PackedStatement {
  const profile = statement.profile();
  const bytes = profile && deflateRawSync(JSON.stringify(profile), QUICK_DEFLATE);
  return { summary: statement.summary, profile: bytes?.toString('base64') };
}

export function unpack({ summary, profile }: PackedStatement): KnownStatement {
  return {
    summary,
    profile: () => profile && JSON.parse(inflateRawSync(Buffer.from(profile, 'base64')).toString()),
  };
}

const SUMMARY_BYTES = 600;

/** Close to its size in a file. */
export function sizeOf({ summary: { sql, error = '' }, profile = '' }: PackedStatement): number {
  return SUMMARY_BYTES + sql.length + error.length + profile.length;
}

function digestOf({ totalMs, phases, plans, planKey, advice }: QueryProfile): Digest {
  return {
    totalMs,
    planningMs: phases.parse + phases.metadata + phases.bind + phases.optimize,
    compileMs: phases.generate + phases.compile,
    executionMs: phases.ship + phases.execute + phases.merge + phases.commit,
    planKey,
    segmentsCompiled: plans.reduce((sum, plan) => sum + plan.segmentsCompiled, 0),
    segmentsReused: plans.reduce((sum, plan) => sum + plan.segmentsReused, 0),
    alerts: advice.length,
  };
}
