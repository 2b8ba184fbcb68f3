import { CODE_ORIGINS } from '../../profile/figures.ts';
import { duration } from '../format.ts';
import { CodeView } from '../parts/code-view.tsx';
import { Problem } from '../parts/problem.tsx';
import { queryLink } from '../route.ts';
import { useReading } from '../use-reading.ts';
import type { ProfileIndex, Segment } from './profile-index.ts';

export function CodeTab({ index, chosen }: { index: ProfileIndex; chosen?: number }) {
  const { queryId } = index.profile;
  const shown: Segment | undefined = index.segments[chosen ?? -1] ?? index.busiestFirst[0];
  if (!shown) return <p className="empty">No segment has run.</p>;
  return (
    <div className="code-tab">
      <nav className="panel scrolls" aria-label="Segments">
        {index.segments.map(({ at, name, label, codeOrigin, compileMs }) => (
          <a
            key={at}
            className="entry"
            href={queryLink(queryId, 'code', at)}
            title={label}
            aria-current={at === shown.at}
            ref={at === shown.at ? scrollIntoView : undefined}
          >
            <span className="line">
              <b>{name}</b>
              <span className="last muted">
                {CODE_ORIGINS[codeOrigin]}
                {codeOrigin === 'compiled' && ` in ${duration(compileMs)}`}
              </span>
            </span>
            <span className="name muted">{label}</span>
          </a>
        ))}
      </nav>
      <Code key={shown.codeKey} id={queryId} codeKey={shown.codeKey} />
    </div>
  );
}

function scrollIntoView(element: HTMLElement | null): void {
  element?.scrollIntoView({ block: 'nearest' });
}

function Code({ id, codeKey }: { id: number; codeKey: string }) {
  const { value, failure } = useReading('code', { id, key: codeKey });
  if (!value) return <Problem failure={failure} />;
  if (value.code !== undefined) return <CodeView text={value.code} language="JavaScript" />;
  return (
    <p className="empty">
      The code cache does not hold this segment. EXPLAIN (CODE) generates it again.
    </p>
  );
}
