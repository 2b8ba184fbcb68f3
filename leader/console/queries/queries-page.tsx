import { useState } from 'react';
import type { ListedQuery } from '../../server/http/messages.ts';
import { bytes, count, duration, moment } from '../format.ts';
import { Bar } from '../parts/figures.tsx';
import { Problem } from '../parts/problem.tsx';
import { queryLink } from '../route.ts';
import { useReading } from '../use-reading.ts';
import { CancelButton } from './cancel-button.tsx';

const REFRESH_MS = 1000;

export function QueriesPage() {
  const [filter, setFilter] = useState({ search: '', status: '', order: 'newest' });
  const { value, failure } = useReading('queries', filter, { everyMs: REFRESH_MS });
  const field = (name: keyof typeof filter, label: string) => ({
    'aria-label': label,
    value: filter[name],
    onChange: ({ target }: { target: { value: string } }) =>
      setFilter({ ...filter, [name]: target.value }),
  });
  return (
    <main className="page scrolls">
      <Problem failure={failure} />
      <section className="card" aria-label="Running">
        <div className="toolbar">
          <h2>Running</h2>
          {value?.running.length === 0 && (
            <span className="muted">Nothing is running or queued.</span>
          )}
        </div>
        <QueryTable queries={value?.running} />
      </section>
      <section className="card" aria-label="History">
        <div className="toolbar">
          <h2>History</h2>
          <span className="muted">
            {value && `${count(value.ended.length)} of ${count(value.matches)}`}
          </span>
          <input
            type="search"
            className="last"
            placeholder="SQL, user or id"
            {...field('search', 'Search')}
          />
          <select {...field('status', 'Status')}>
            <option value="">Any status</option>
            <option value="success">Succeeded</option>
            <option value="failed">Failed</option>
            <option value="canceled">Canceled</option>
          </select>
          <select {...field('order', 'Order')}>
            <option value="newest">Newest first</option>
            <option value="slowest">Slowest first</option>
          </select>
        </div>
        <QueryTable queries={value?.ended} />
      </section>
    </main>
  );
}

function QueryTable({ queries = [] }: { queries?: readonly ListedQuery[] }) {
  if (queries.length === 0) return null;
  const longestMs = Math.max(...queries.map(({ elapsedMs }) => elapsedMs));
  return (
    <table className="list">
      <thead>
        <tr>
          <th className="number">Id</th>
          <th>Status</th>
          <th>SQL</th>
          <th>User</th>
          <th>Started</th>
          <th className="number">Time</th>
          <th>{!queries[0].hasEnded && 'Progress'}</th>
          <th className="number">Rows</th>
          <th className="number">Scanned</th>
          <th className="number">Memory</th>
          <td />
        </tr>
      </thead>
      <tbody>
        {queries.map((query) => (
          <tr key={query.id}>
            <td className="number">{query.id}</td>
            <td>
              <span className={`badge ${query.status}`} title={query.error}>
                {query.status}
              </span>
            </td>
            <td className="wide mono">
              <a href={queryLink(query.id)} title={query.sql}>
                {query.sql || '(empty)'}
              </a>
            </td>
            <td>{query.user}</td>
            <td>{moment(query.startMs)}</td>
            <td className="number">{duration(query.elapsedMs)}</td>
            <td>
              <Bar part={query.hasEnded ? query.elapsedMs / longestMs : query.progress} whole={1} />
            </td>
            <td className="number">{count(query.rows)}</td>
            <td className="number">{query.scanBytes > 0 && bytes(query.scanBytes)}</td>
            <td className="number">{query.peakBytes > 0 && bytes(query.peakBytes)}</td>
            <td>
              {!query.hasEnded && <CancelButton id={query.id} />}
              {query.alerts > 0 && <span className="badge queued">{query.alerts} advice</span>}
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
