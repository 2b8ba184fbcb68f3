import * as types from '../../shared/types/sql-type.ts';
import { VERSION } from '../../shared/version.ts';
import { DATABASE } from '../catalog/objects.ts';
import { localMicros } from '../functions/session-zone.ts';
import { FALSE, literal } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import { POSTGRES_VERSION } from '../postgres/version.ts';
import type { StatementFacts } from './catalog.ts';

const MICROS_PER_SECOND = 1_000_000n;
const MICROS_PER_DAY = 86_400n * MICROS_PER_SECOND;

const micros = ({ nowMs }: StatementFacts) => localMicros(BigInt(nowMs) * 1000n);
const instant = ({ nowMs }: StatementFacts) => literal(BigInt(nowMs) * 1000n, types.TIMESTAMPTZ);
const timestamp = (facts: StatementFacts) => literal(micros(facts), types.TIMESTAMP);
const currentUser = (facts: StatementFacts) => literal(facts.currentUser, types.VARCHAR);
export const today = (facts: StatementFacts) => literal(micros(facts) / MICROS_PER_DAY, types.DATE);

/**
 * Functions of no arguments that have one value for a whole statement. They bind to literals,
 * which reach compiled code as constants, so cached code never holds one.
 */
export const STATEMENT_FUNCTIONS = new Map<string, (facts: StatementFacts) => Expr>([
  ['now', instant],
  ['current_timestamp', instant],
  ['statement_timestamp', instant],
  ['localtimestamp', timestamp],
  ['sysdate', timestamp],
  [
    'getdate',
    (facts) => literal((micros(facts) / MICROS_PER_SECOND) * MICROS_PER_SECOND, types.TIMESTAMP),
  ],
  ['current_date', today],
  ['today', today],
  ['localtime', (facts) => literal(micros(facts) % MICROS_PER_DAY, types.TIME)],
  ['current_user', currentUser],
  ['current_role', currentUser],
  ['user', currentUser],
  ['session_user', ({ sessionUser }) => literal(sessionUser, types.VARCHAR)],
  ['pg_backend_pid', ({ sessionId }) => literal(BigInt(sessionId), types.INTEGER)],
  ['pg_last_query_id', ({ lastQueryId = -1 }) => literal(BigInt(lastQueryId), types.INTEGER)],
  ['pg_last_copy_id', ({ lastCopyId = -1 }) => literal(BigInt(lastCopyId), types.INTEGER)],
  ['pg_is_in_recovery', () => FALSE],
  ['version', () => literal(`PostgreSQL ${POSTGRES_VERSION} on Shoal ${VERSION}`, types.VARCHAR)],
  ['current_catalog', () => literal(DATABASE, types.VARCHAR)],
  ['current_database', () => literal(DATABASE, types.VARCHAR)],
  ['current_schema', ({ currentSchema }) => literal(currentSchema ?? null, types.VARCHAR)],
]);

/** These need no parentheses, unless a column has their name. */
export const BARE_FUNCTIONS: ReadonlySet<string> = new Set([
  'current_catalog',
  'current_date',
  'current_role',
  'current_schema',
  'current_timestamp',
  'current_user',
  'localtime',
  'localtimestamp',
  'session_user',
  'sysdate',
  'user',
]);
