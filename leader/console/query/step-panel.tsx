import { Fragment } from 'react';
import { COUNTERS } from '../../../shared/task/counter-names.ts';
import type { ProfileCounters, StepProfile } from '../../profile/document.ts';
import { CODE_ORIGINS } from '../../profile/figures.ts';
import { BY_UNIT, count, counted, duration, percent } from '../format.ts';
import { Bar, Figures } from '../parts/figures.tsx';
import { queryLink } from '../route.ts';
import { AdviceList } from './advice-list.tsx';
import type { ProfileIndex } from './profile-index.ts';

export function StepPanel({ index, step }: { index: ProfileIndex; step: StepProfile }) {
  const { queryId } = index.profile;
  const { id, label, details, estimatedRows, actualRows, rowsByNode = [] } = step;
  return (
    <>
      <div className="line">
        <h2>{label}</h2>
        <a className="last" href={queryLink(queryId, 'plan')}>
          Close
        </a>
      </div>
      {details.length > 0 && <pre>{details.join('\n')}</pre>}
      <Figures
        of={{
          'Actual rows': actualRows === undefined ? 'not known' : count(actualRows),
          Estimated: estimatedRows === undefined ? undefined : count(estimatedRows),
          'Runs on': `the ${step.site}`,
        }}
      />
      <AdviceList index={index} advice={index.adviceOn(id)} />
      {rowsByNode.length > 0 && <h3>Rows by node</h3>}
      {rowsByNode.map((rows, node) => (
        <div key={node} className="line by-node">
          <span>Node {node}</span>
          <Bar part={rows} whole={Math.max(...rowsByNode)} />
          <span className="number">{count(rows)}</span>
        </div>
      ))}
      <CounterTable counters={step.counters} />
      {index
        .segmentsOf(id)
        .map(({ at, name, activeMs, share, sliceCount, codeOrigin, counters }) => (
          <Fragment key={at}>
            <h3>{name}</h3>
            <p>
              Its steps share {duration(activeMs)} on {counted(sliceCount, 'slice')},{' '}
              {percent(share, 1)} of the slices' time.{' '}
              <a href={queryLink(queryId, 'code', at)}>Its code</a> was {CODE_ORIGINS[codeOrigin]}.
            </p>
            <CounterTable counters={counters} />
          </Fragment>
        ))}
    </>
  );
}

function CounterTable({ counters }: { counters: ProfileCounters }) {
  const present = Object.entries(COUNTERS).filter(([name]) => name in counters);
  if (present.length === 0) return null;
  return (
    <table className="list counters" aria-label="Counters">
      <tbody>
        {present.map(([name, { unit, meaning }]) => (
          <tr key={name} title={meaning} className={counters[name] === 0 ? 'muted' : undefined}>
            <td>{name}</td>
            <td className="number">{BY_UNIT[unit](counters[name])}</td>
          </tr>
        ))}
      </tbody>
    </table>
  );
}
