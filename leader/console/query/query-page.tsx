import { useMemo } from 'react';
import type { QueryDetail } from '../../server/http/messages.ts';
import { openInEditor } from '../editor/draft.ts';
import { bytes, count, duration, moment } from '../format.ts';
import { CodeView } from '../parts/code-view.tsx';
import { Figures } from '../parts/figures.tsx';
import { Problem } from '../parts/problem.tsx';
import { CancelButton } from '../queries/cancel-button.tsx';
import { queryLink } from '../route.ts';
import { useReading } from '../use-reading.ts';
import { CodeTab } from './code-tab.tsx';
import { Phases } from './phases.tsx';
import { PlanTab } from './plan-tab.tsx';
import { ProfileIndex } from './profile-index.ts';
import { RunsTab } from './runs-tab.tsx';
import { ScansTab } from './scans-tab.tsx';
import { TimelineTab } from './timeline-tab.tsx';

const REFRESH = { everyMs: 1000, until: ({ query }: QueryDetail) => query.hasEnded };
const TABS = {
  plan: 'Plan',
  timeline: 'Timeline',
  scans: 'Scans',
  code: 'Code',
  runs: 'Runs',
  sql: 'SQL',
};

/** The route goes on with a tab, and with what is chosen in it. */
export function QueryPage({ id, route }: { id: string; route: readonly string[] }) {
  const { value: detail, failure } = useReading('query', { id }, REFRESH);
  const profile = detail?.profile;
  const index = useMemo(() => profile && new ProfileIndex(profile), [profile]);
  if (!detail) {
    return (
      <main className="page">
        <Problem failure={failure} />
      </main>
    );
  }
  const { query } = detail;
  const tabs = index?.steps.size ? TABS : { sql: TABS.sql };
  const tab = Object.hasOwn(tabs, route[0]) ? route[0] : Object.keys(tabs)[0];
  const chosen = route[1] ? Number(route[1]) : undefined;
  return (
    <main className="query-page">
      <Summary {...detail} />
      <Problem failure={failure ?? { message: query.error }} />
      {profile?.omitted && (
        <p className="notices">
          To bound its size, this profile leaves out{' '}
          {Object.entries(profile.omitted)
            .map(([what, n]) => `${count(n)} ${what}`)
            .join(', ')}
          .
        </p>
      )}
      <nav className="tabs" aria-label="Views">
        {Object.entries(tabs).map(([key, title]) => (
          <a
            key={key}
            href={queryLink(query.id, key)}
            aria-current={key === tab ? 'page' : undefined}
          >
            {title}
          </a>
        ))}
      </nav>
      {index && tab === 'plan' && <PlanTab index={index} chosen={chosen} />}
      {index && tab === 'timeline' && <TimelineTab index={index} />}
      {index && tab === 'scans' && <ScansTab index={index} />}
      {index && tab === 'code' && <CodeTab index={index} chosen={chosen} />}
      {tab === 'runs' && <RunsTab id={query.id} chosen={chosen} />}
      {tab === 'sql' && detail.isCut && (
        <p className="notices">The history keeps only the start of this statement.</p>
      )}
      {tab === 'sql' && <CodeView text={query.sql} language="SQL" />}
    </main>
  );
}

function Summary({ query, isCut, profile }: QueryDetail) {
  return (
    <header className="summary">
      <div className="toolbar">
        <h1>Query {query.id}</h1>
        <span className={`badge ${query.status}`}>{query.status}</span>
        <span className="muted">
          {query.user} · {moment(query.startMs)}
        </span>
        <a className="name mono" href={queryLink(query.id, 'sql')}>
          {query.sql}
        </a>
        {!query.hasEnded && <CancelButton id={query.id} />}
        <button type="button" disabled={isCut} onClick={() => openInEditor(query.sql)}>
          Open in editor
        </button>
      </div>
      <Figures
        of={{
          Time: duration(profile?.totalMs ?? query.elapsedMs),
          Rows: count(query.rows),
          Scanned: bytes(query.scanBytes),
          'Peak memory': bytes(query.peakBytes),
          Spilled: profile?.spilledBytes ? bytes(profile.spilledBytes) : undefined,
        }}
      />
      {profile && <Phases profile={profile} />}
    </header>
  );
}
