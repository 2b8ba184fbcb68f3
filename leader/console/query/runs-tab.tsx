import { PHASES, type PlanProfile, type QueryProfile } from '../../profile/document.ts';
import type { ListedQuery } from '../../server/http/messages.ts';
import { bytes, count, duration, moment } from '../format.ts';
import { Bar } from '../parts/figures.tsx';
import { Problem } from '../parts/problem.tsx';
import { queryLink } from '../route.ts';
import { useReading } from '../use-reading.ts';

type Measure = readonly [
  title: string,
  format: (n: number) => string,
  of: (run: QueryProfile) => number,
];

const sum = (values: readonly number[]) => values.reduce((total, value) => total + value, 0);
const overPlans = (of: (plan: PlanProfile) => number) => (run: QueryProfile) =>
  sum(run.plans.map(of));
const overSteps = (name: string) =>
  overPlans(({ steps }) => sum(steps.map(({ counters }) => counters[name] ?? 0)));

const TIMES: readonly Measure[] = [
  ['Total', duration, (run) => run.totalMs],
  ...PHASES.map((phase): Measure => [phase, duration, (run) => run.phases[phase]]),
];

const WORK: readonly Measure[] = [
  ['Segments compiled', count, overPlans((plan) => plan.segmentsCompiled)],
  ['Segments reused', count, overPlans((plan) => plan.segmentsReused)],
  ["Slices' time", duration, overPlans(({ segments }) => sum(segments.map((it) => it.activeMs)))],
  ['Read from storage', bytes, overSteps('BytesRead')],
  ['Read from the cache', bytes, overSteps('CachedBytes')],
  ['Rows read', count, overSteps('RawRowsRead')],
  ['Rows returned', count, (run) => run.rows],
  ['Peak memory', bytes, (run) => run.peakMemoryBytes],
  ['Spilled', bytes, (run) => run.spilledBytes],
];

/** Sets this run against the first of its plan, or the first against the second. */
export function RunsTab({ id, chosen }: { id: number; chosen?: number }) {
  // Read afresh, since the plan may have run again since the page was opened.
  const { value, failure } = useReading('query', { id });
  if (!value) return <Problem failure={failure} />;
  const { runs, profile } = value;
  const others = runs.filter((run) => run.id !== id);
  const other = others.find((run) => run.id === chosen) ?? others.at(0);
  if (!other || !profile) {
    return (
      <p className="empty">
        The history has no other run of this plan. Run it again to compare the two.
      </p>
    );
  }
  return (
    <div className="page scrolls">
      <label className="line">
        Compare with
        <select
          value={other.id}
          onChange={({ target }) => location.assign(queryLink(id, 'runs', target.value))}
        >
          {others.map((run) => (
            <option key={run.id} value={run.id}>
              Query {run.id}, {moment(run.startMs)}, {duration(run.elapsedMs)}
            </option>
          ))}
        </select>
        <span className="muted">Runs of one plan may differ in their literals.</span>
      </label>
      <Comparison key={other.id} own={profile} otherId={other.id} runs={runs} />
    </div>
  );
}

function Comparison({
  own,
  otherId,
  runs,
}: {
  own: QueryProfile;
  otherId: number;
  runs: readonly ListedQuery[];
}) {
  const { value, failure } = useReading('query', { id: otherId });
  if (!value?.profile) return <Problem failure={failure} />;
  const placeOf = ({ queryId }: QueryProfile) => runs.findIndex(({ id }) => id === queryId);
  const pair = [own, value.profile].sort((a, b) => placeOf(a) - placeOf(b));
  const titles = pair.map((run) => ['First run', 'Second run'][placeOf(run)] ?? 'Later run');
  const longestMs = Math.max(...pair.map(({ totalMs }) => totalMs));
  return (
    <div className="cards">
      <Measures title="Time" measures={TIMES} pair={pair} titles={titles} scale={longestMs} />
      <Measures title="Work" measures={WORK} pair={pair} titles={titles} />
    </div>
  );
}

interface MeasuresProps {
  readonly title: string;
  readonly measures: readonly Measure[];
  readonly pair: readonly QueryProfile[];
  readonly titles: readonly string[];
  /** Without it, each measure has its own. */
  readonly scale?: number;
}

function Measures({ title, measures, pair, titles, scale }: MeasuresProps) {
  const tones = ['earlier', 'active'];
  return (
    <section className="card" aria-label={title}>
      <table className="list runs">
        <thead>
          <tr>
            <th>{title}</th>
            {pair.map(({ queryId }, at) => (
              <th key={queryId} className="number">
                <span className={`swatch ${tones[at]}`} /> {titles[at]} (
                <a href={queryLink(queryId)}>{queryId}</a>)
              </th>
            ))}
            <td className="wide" />
          </tr>
        </thead>
        <tbody>
          {measures.map(([name, format, of]) => {
            const values = pair.map(of);
            if (values.every((value) => value === 0)) return null;
            return (
              <tr key={name}>
                <td>{name}</td>
                <td className="number">{format(values[0])}</td>
                <td className="number">{format(values[1])}</td>
                <td>
                  {tones.map((tone, at) => (
                    <Bar
                      key={tone}
                      tone={tone}
                      part={values[at]}
                      whole={scale ?? Math.max(...values)}
                    />
                  ))}
                </td>
              </tr>
            );
          })}
        </tbody>
      </table>
    </section>
  );
}
