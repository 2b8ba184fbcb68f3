import { BIGINT, INTEGER, TIMESTAMP, VARCHAR } from '../../../shared/types/sql-type.ts';
import type { Advice } from '../../advice/advice.ts';
import { micros, type Profiled, profileTable, QUERY, USERID } from './profile-table.ts';
import { always } from './system-table.ts';

function segmentOf({ profile, item }: Profiled<Advice>): number | undefined {
  return profile.plans[item.plan].segments.find(({ steps }) => steps.includes(item.step))?.id;
}

export const STL_ALERT_EVENT_LOG = profileTable(
  'stl_alert_event_log',
  'query',
  ({ advice }) => advice,
  [
    USERID,
    QUERY,
    // Advice is about a step on all its slices, and transactions have no numbers.
    ...always(INTEGER, null, 'slice'),
    ['segment', INTEGER, segmentOf],
    ['step', INTEGER, ({ item }) => item.step],
    ['pid', INTEGER, ({ summary }) => summary.session],
    ...always(BIGINT, null, 'xid'),
    ['event', VARCHAR, ({ item }) => item.event],
    ['solution', VARCHAR, ({ item }) => item.solution],
    ['event_time', TIMESTAMP, ({ summary }) => micros(summary.startMs)],
    ['kind', VARCHAR, ({ item }) => item.kind],
    ['statement', VARCHAR, ({ item }) => item.statements.join('; ') || undefined],
  ],
);
