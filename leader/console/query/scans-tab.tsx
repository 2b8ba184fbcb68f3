import type { StepProfile } from '../../profile/document.ts';
import { type Funnel, scanFunnel } from '../../profile/figures.ts';
import { bytes, count, percent, width } from '../format.ts';
import { Figures } from '../parts/figures.tsx';
import { queryLink } from '../route.ts';
import type { ProfileIndex } from './profile-index.ts';

export function ScansTab({ index }: { index: ProfileIndex }) {
  const size = (step: StepProfile) => scanFunnel(step)?.total ?? 0;
  const scans = [...index.steps.values()]
    .filter(({ scan }) => scan)
    .sort((a, b) => size(b) - size(a));
  if (scans.length === 0) return <p className="empty">This query scans no table or file.</p>;
  return (
    <div className="page scrolls">
      {scans.map((step) => (
        <Scan key={step.id} step={step} index={index} />
      ))}
    </div>
  );
}

function Scan({ step, index }: { step: StepProfile; index: ProfileIndex }) {
  const { id, label, counters, scan } = step;
  const filter = [...index.steps.values()].find(
    ({ kind, inputs }) => kind === 'filter' && inputs[0] === id,
  );
  const { details } = filter ?? step;
  const funnel = scanFunnel(step);
  const readOf = (name: string) => {
    const [read, total] = [counters[`${name}Read`], counters[`${name}Total`]];
    return total === undefined ? undefined : `${count(read ?? 0)} of ${count(total)}`;
  };
  const sizeOf = (name: string) => (name in counters ? bytes(counters[name]) : undefined);
  return (
    <section className="card scan" aria-label={label}>
      <div className="toolbar">
        <h2 className="name">
          <a href={queryLink(index.profile.queryId, 'plan', id)}>{label}</a>
        </h2>
        <span className="name muted" title={details.join('\n')}>
          {details.join(' · ')}
        </span>
      </div>
      {funnel ? (
        <Stages {...funnel} />
      ) : (
        <p className="empty">This scan has not reported its rows.</p>
      )}
      <Figures
        of={{
          Files: readOf('Files'),
          'Row groups': readOf('RowGroups'),
          Columns: scan && `${scan.columnsRead} of ${scan.columnsTotal}`,
          'From storage': sizeOf('BytesRead'),
          'From the cache': sizeOf('CachedBytes'),
          'Sort key': scan?.layout && (scan.layout.sortKey.join(', ') || 'none'),
        }}
      />
    </section>
  );
}

/** Each row is counted by the first stage that drops it. */
function Stages({ total, stages, returned }: Funnel) {
  const rows = [
    { counter: 'RowsTotal', title: 'All rows', dropped: 0, left: total },
    ...stages
      .filter(({ dropped }) => dropped > 0)
      .map((stage) => ({ ...stage, title: `Dropped by ${stage.cause}` })),
    { counter: 'RowsReturned', title: 'Returned', dropped: 0, left: returned },
  ];
  return (
    <table className="list funnel">
      <tbody>
        {rows.map(({ counter, title, dropped, left }) => (
          <tr key={counter} title={counter} className={dropped > 0 ? undefined : 'end'}>
            <td>{title}</td>
            <td className="number">{dropped > 0 ? `−${count(dropped)}` : count(left)}</td>
            <td className="number muted">{percent(dropped || left, total)}</td>
            <td className="wide">
              <span className="stack">
                {left > 0 && <span className="active" style={{ width: width(left, total) }} />}
                {dropped > 0 && (
                  <span className="dropped" style={{ width: width(dropped, total) }} />
                )}
              </span>
            </td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
