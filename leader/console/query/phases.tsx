import { PHASES, type QueryProfile } from '../../profile/document.ts';
import { duration, percent, width } from '../format.ts';

/** The bar has every phase, and its legend so many of the longest. */
const NAMED = 6;

export function Phases({ profile: { phases, totalMs } }: { profile: QueryProfile }) {
  const present = PHASES.filter((phase) => phases[phase] > 0);
  const longest = present.toSorted((a, b) => phases[b] - phases[a]).slice(0, NAMED);
  return (
    <section className="phases" aria-label="Phases">
      <div className="stack">
        {present.map((phase) => (
          <span
            key={phase}
            className={`phase ${phase}`}
            style={{ width: width(phases[phase], totalMs) }}
            title={`${phase}: ${duration(phases[phase])}, ${percent(phases[phase], totalMs)}`}
          />
        ))}
      </div>
      <ul className="legend">
        {present
          .filter((phase) => longest.includes(phase))
          .map((phase) => (
            <li key={phase}>
              <span className={`swatch phase ${phase}`} /> {phase} <b>{duration(phases[phase])}</b>
            </li>
          ))}
      </ul>
    </section>
  );
}
