import { PHASES, type QueryProfile } from '../../profile/document.ts';
import { duration, percent, width } from '../format.ts';

/** A phase with less of the total than this is in the bar, but not in its legend. */
const LEAST_SHARE = 0.01;

export function Phases({ profile: { phases, totalMs } }: { profile: QueryProfile }) {
  return (
    <section className="phases" aria-label="Phases">
      <div className="stack">
        {PHASES.filter((phase) => phases[phase] > 0).map((phase) => (
          <span
            key={phase}
            className={`phase ${phase}`}
            style={{ width: width(phases[phase], totalMs) }}
            title={`${phase}: ${duration(phases[phase])}, ${percent(phases[phase], totalMs)}`}
          />
        ))}
      </div>
      <ul className="legend">
        {PHASES.filter((phase) => phases[phase] > totalMs * LEAST_SHARE).map((phase) => (
          <li key={phase}>
            <span className={`swatch phase ${phase}`} /> {phase} <b>{duration(phases[phase])}</b>
          </li>
        ))}
      </ul>
    </section>
  );
}
