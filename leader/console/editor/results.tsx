import { useState } from 'react';
import type { Outcome } from '../../server/http/messages.ts';
import { count, counted, duration } from '../format.ts';
import { Bar } from '../parts/figures.tsx';
import { Problem } from '../parts/problem.tsx';
import { queryLink } from '../route.ts';
import { useReading } from '../use-reading.ts';
import { Grid } from './grid.tsx';
import type { Run } from './use-run.ts';

const PROGRESS_MS = 500;

export function Results({ run, onShow }: { run: Run; onShow(offset: number): void }) {
  const { outcomes, hasEnded, queryId, script } = run;
  const [chosen, choose] = useState<number>();
  const at = chosen ?? outcomes.length - 1;
  const outcome: Outcome | undefined = outcomes[at];
  const offset = outcome?.error?.offset;
  return (
    <section className="results" aria-label="Results" aria-busy={!hasEnded}>
      {!hasEnded && queryId && <Progress key={queryId} id={queryId} />}
      {hasEnded && !outcome && <p className="empty">There is no statement to run.</p>}
      {outcome && (
        <>
          <div className="toolbar">
            {outcomes.length > 1 && (
              <select
                aria-label="Statement"
                value={at}
                onChange={(event) => choose(Number(event.target.value))}
              >
                {outcomes.map(({ command, error }, index) => (
                  <option key={index} value={index}>
                    {index + 1} of {outcomes.length}: {error ? 'failed' : command}
                  </option>
                ))}
              </select>
            )}
            <output>{summaryOf(outcome)}</output>
            {offset !== undefined && (
              <button type="button" className="quiet" onClick={() => onShow(script.from + offset)}>
                Go to the error
              </button>
            )}
            {outcome.queryId && (
              <a className="last" href={queryLink(outcome.queryId)}>
                Profile of query {outcome.queryId}
              </a>
            )}
          </div>
          {outcome.notices.length > 0 && (
            <pre className="notices">
              {outcome.notices.map(({ message }) => message).join('\n')}
            </pre>
          )}
          <Problem failure={outcome.error} />
          {outcome.result && (
            <Grid key={at} {...outcome.result} isPlan={outcome.command === 'EXPLAIN'} />
          )}
        </>
      )}
    </section>
  );
}

function summaryOf({ error, result, command, rowsAffected, elapsedMs }: Outcome): string {
  if (error) return error.sqlState === '57014' ? 'Canceled' : 'Failed';
  const time = duration(elapsedMs);
  if (!result) {
    return `${command}${rowsAffected === undefined ? '' : ` ${count(rowsAffected)}`} in ${time}`;
  }
  const rows = counted(result.rows.length, 'row');
  if (!result.cutBy) return `${rows} in ${time}`;
  return `The first ${rows} in ${time}. The query was stopped at the console's limit of ${result.cutBy}.`;
}

function Progress({ id }: { id: number }) {
  const query = useReading(
    'queries',
    { status: 'running' },
    { everyMs: PROGRESS_MS },
  ).value?.running.find((each) => each.id === id);
  return (
    <div className="toolbar progress">
      <span className={`badge ${query?.status ?? 'running'}`}>{query?.status ?? 'running'}</span>
      <Bar part={query?.progress ?? 0} whole={1} />
      {query && duration(query.elapsedMs)}
      <a className="last" href={queryLink(id)}>
        Watch query {id}
      </a>
    </div>
  );
}
