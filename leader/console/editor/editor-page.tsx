import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { useReading } from '../use-reading.ts';
import { completeNames } from './complete-names.ts';
import { offers } from './draft.ts';
import { Results } from './results.tsx';
import { SchemaBrowser } from './schema-browser.tsx';
import { SqlEditor } from './sql-editor.ts';
import { useRun } from './use-run.ts';

const RUN_KEYS = navigator.platform.startsWith('Mac') ? '⌘ Enter' : 'Ctrl+Enter';

interface Props {
  readonly hidden: boolean;
  /** Grows with each script that has run. */
  readonly version: number;
  onRan(): void;
}

export function EditorPage({ hidden, version, onRan }: Props) {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<SqlEditor>(undefined);
  const [hasSelection, setHasSelection] = useState(false);
  const [refreshes, setRefreshes] = useState(0);
  const catalogVersion = version + refreshes;
  const relations = useReading('relations', {}, { version: catalogVersion });
  const { current, start, stop } = useRun(onRan);
  const isRunning = current?.hasEnded === false;

  const runScript = () => editor.current && start(editor.current.script);
  const onRun = useEffectEvent(runScript);
  const listed = useEffectEvent(() => relations.value ?? []);
  useEffect(() => {
    if (!parent.current) return;
    const names = completeNames(listed);
    const made = new SqlEditor(parent.current, { names, onRun, onSelect: setHasSelection });
    const add = (event: Event) => event instanceof CustomEvent && made.append(event.detail);
    editor.current = made;
    offers.addEventListener('add', add);
    return () => {
      offers.removeEventListener('add', add);
      made.destroy();
    };
  }, []);
  useEffect(() => {
    if (!hidden) editor.current?.focus();
  }, [hidden]);

  return (
    <main className="editor-page" hidden={hidden}>
      <SchemaBrowser
        relations={relations.value}
        failure={relations.failure}
        version={catalogVersion}
        onPick={(text) => editor.current?.insert(text)}
        onRefresh={() => setRefreshes(refreshes + 1)}
      />
      <div className="workbench">
        <div className="toolbar">
          <button type="button" className="primary" disabled={isRunning} onClick={runScript}>
            {hasSelection ? 'Run selection' : 'Run'}
          </button>
          <button type="button" disabled={!isRunning || !current.queryId} onClick={stop}>
            Cancel
          </button>
          <span className="muted">{RUN_KEYS} runs the selection, or else everything</span>
        </div>
        <div className="code draft" ref={parent} />
        {current ? (
          <Results key={current.number} run={current} onShow={(at) => editor.current?.moveTo(at)} />
        ) : (
          <p className="empty">Results appear here, each with a link to its profile.</p>
        )}
      </div>
    </main>
  );
}
