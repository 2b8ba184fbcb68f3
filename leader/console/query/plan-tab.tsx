import { duration, percent } from '../format.ts';
import { Bar } from '../parts/figures.tsx';
import { queryLink } from '../route.ts';
import { AdviceList } from './advice-list.tsx';
import { PlanGraph } from './plan-graph.tsx';
import type { ProfileIndex } from './profile-index.ts';
import { StepPanel } from './step-panel.tsx';

const BUSIEST = 5;

export function PlanTab({ index, chosen }: { index: ProfileIndex; chosen?: number }) {
  const step = index.steps.get(chosen ?? -1);
  return (
    <div className="plan-tab">
      <section aria-label="Plan">
        <PlanGraph index={index} chosen={step?.id} />
      </section>
      <aside className="panel scrolls" aria-label="Details" key={step?.id}>
        {step ? <StepPanel index={index} step={step} /> : <Overview index={index} />}
      </aside>
    </div>
  );
}

function Overview({ index }: { index: ProfileIndex }) {
  const { queryId, advice, plans } = index.profile;
  const changes = plans.flatMap(({ adaptations, fault }) => [
    ...adaptations.map(
      ({ afterStream, reasons, changes }) =>
        `After stream ${afterStream}: ${[...reasons, ...changes].join('; ')}`,
    ),
    ...(fault ? [`Run again after a fault: ${fault}`] : []),
  ]);
  return (
    <>
      <h3>Where the slices spent their time</h3>
      {index.busiestFirst.slice(0, BUSIEST).map(({ at, name, label, steps, activeMs, share }) => (
        <a
          key={at}
          className="entry"
          href={queryLink(queryId, 'plan', steps[0] ?? '')}
          title={label}
        >
          <span className="line busiest">
            <b>{name}</b>
            <Bar part={share} whole={1} />
            <span className="number">{duration(activeMs)}</span>
            <span className="number muted">{percent(share, 1)}</span>
          </span>
          <span className="name muted">{label}</span>
        </a>
      ))}
      <h3>Advice</h3>
      <AdviceList index={index} advice={advice} />
      {advice.length === 0 && <p className="muted">There is none for this query.</p>}
      {changes.length > 0 && <h3>Changes of plan</h3>}
      {changes.map((text) => (
        <p key={text}>{text}</p>
      ))}
      <h3>Reading the plan</h3>
      <p className="muted">
        Rows flow upwards, and a join builds its right input. The steps of a segment run as one
        loop, so a box shows its segment's share of the time. Choose a step for its counters.
      </p>
    </>
  );
}
