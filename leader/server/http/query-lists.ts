// The history, as far as the user may see it in sys_query_history.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Rights } from '../../access/rights.ts';
import type { KnownStatement } from '../../history/known-statement.ts';
import type { StatementContext } from '../../statements/context.ts';
import { mayBeCut } from '../../workload/kept-text.ts';
import type { Workload } from '../../workload/workload.ts';
import type { ListedQuery, QueryDetail, QueryList } from './messages.ts';

const MAX_LISTED = 200;
const LISTED_CHARACTERS = 500;
/** Of a plan's runs: so many of the first, and so many of the last. */
const RUNS_AT_EACH_END = 25;

export async function listQueries(
  workload: Workload,
  rights: Rights,
  query: URLSearchParams,
): Promise<QueryList> {
  const search = query.get('search')?.trim().toLowerCase() ?? '';
  const wanted = query.get('status');
  const key = query.get('order') === 'slowest' ? 'elapsedMs' : 'startMs';
  const all = (await workload.visibleTo(rights)).map((each) => listed(each, rights));
  const matches = all
    .filter(({ hasEnded, status }) => hasEnded && (!wanted || status === wanted))
    .filter(
      ({ id, user, sql }) =>
        `${id}` === search || user?.toLowerCase() === search || sql.toLowerCase().includes(search),
    )
    .sort((a, b) => b[key] - a[key] || b.id - a.id);
  return {
    running: all.filter(({ hasEnded }) => !hasEnded).map(shortened),
    ended: matches.slice(0, MAX_LISTED).map(shortened),
    matches: matches.length,
  };
}

export async function describeQuery(
  workload: Workload,
  rights: Rights,
  query: URLSearchParams,
): Promise<QueryDetail> {
  const statement = await findQuery(workload, rights, query);
  const { id, sql, digest } = statement.summary;
  const samePlan = digest?.planKey ? await workload.visibleTo(rights) : [];
  const runs = samePlan
    .filter(({ summary }) => summary.digest?.planKey === digest?.planKey)
    .map((each) => shortened(listed(each, rights)))
    .filter((run) => run.status === 'success' || run.id === id)
    .sort((a, b) => a.startMs - b.startMs || a.id - b.id)
    .filter(
      (run, at, { length }) => run.id === id || Math.min(at, length - 1 - at) < RUNS_AT_EACH_END,
    );
  return {
    query: listed(statement, rights),
    isCut: mayBeCut(sql),
    profile: statement.profile(),
    runs,
  };
}

/** Only by way of a query that the user may see, and that ran it. */
export async function codeOf(
  workload: Workload,
  { rights, execution }: StatementContext,
  query: URLSearchParams,
): Promise<{ code?: string }> {
  const segment = (await findQuery(workload, rights, query))
    .profile()
    ?.plans.flatMap(({ segments }) => segments)
    .find(({ codeKey }) => codeKey === query.get('key'));
  if (!segment) throw new ShoalError('undefinedObject', 'the query has no such segment');
  return { code: await execution.compiler.cachedCode(segment.codeKey) };
}

async function findQuery(workload: Workload, rights: Rights, query: URLSearchParams) {
  const statement = await workload.find(Number(query.get('id')), rights);
  if (statement) return statement;
  throw new ShoalError('undefinedObject', 'the history has no query of yours with that id', {
    hint: 'It keeps only the latest statements.',
  });
}

function listed({ summary }: KnownStatement, rights: Rights): ListedQuery {
  const { id, status, sql, error, startMs, endMs, progress, actual, digest } = summary;
  return {
    id,
    user: rights.roles.get(summary.user)?.name,
    status,
    sql,
    error,
    startMs,
    elapsedMs: (endMs ?? Date.now()) - startMs,
    hasEnded: endMs !== undefined,
    progress,
    rows: actual.rows,
    scanBytes: actual.scanBytes,
    peakBytes: actual.peakBytes,
    alerts: digest?.alerts ?? 0,
  };
}

function shortened(query: ListedQuery): ListedQuery {
  return { ...query, sql: query.sql.slice(0, LISTED_CHARACTERS) };
}
