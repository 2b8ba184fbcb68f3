import type { Advice } from '../../advice/advice.ts';
import { openInEditor } from '../editor/draft.ts';
import { queryLink } from '../route.ts';
import type { ProfileIndex } from './profile-index.ts';

export function AdviceList({ index, advice }: { index: ProfileIndex; advice: readonly Advice[] }) {
  return advice.map(({ kind, step, event, solution, statements }) => {
    const script = statements.map((statement) => `${statement};`).join('\n');
    return (
      <article key={`${kind} ${step} ${event}`} className="advice">
        <a href={queryLink(index.profile.queryId, 'plan', step)}>{event}</a>
        <p>{solution}</p>
        {script && (
          <>
            <pre>{script}</pre>
            <button type="button" onClick={() => openInEditor(script)}>
              Open the fix in the editor
            </button>
          </>
        )}
      </article>
    );
  });
}
