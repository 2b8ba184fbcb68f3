import { useState, useSyncExternalStore } from 'react';
import { account, currentToken, signOut } from './api.ts';
import { forgetDraft } from './editor/draft.ts';
import { EditorPage } from './editor/editor-page.tsx';
import { NodesPage } from './nodes/nodes-page.tsx';
import { QueriesPage } from './queries/queries-page.tsx';
import { QueryPage } from './query/query-page.tsx';
import { useRoute } from './route.ts';
import { SignIn } from './sign-in.tsx';
import { useReading } from './use-reading.ts';

/** It tells the leader that the page is still open. */
const HEARTBEAT_MS = 30_000;
const PAGES = { editor: 'Editor', queries: 'Queries', nodes: 'Nodes' };

function watchAccount(onChange: () => void): () => void {
  account.addEventListener('change', onChange);
  return () => account.removeEventListener('change', onChange);
}

export function App() {
  const token = useSyncExternalStore(watchAccount, currentToken);
  return token ? <Console key={token} /> : <SignIn />;
}

function Console() {
  const [name, id, ...rest] = useRoute();
  const page = Object.hasOwn(PAGES, name) ? name : 'editor';
  // Any script may have changed the catalog, the role or the transaction.
  const [version, setVersion] = useState(0);
  const { value: session } = useReading('session', {}, { everyMs: HEARTBEAT_MS, version });
  return (
    <div className="console">
      <header className="masthead">
        <span className="brand">
          <img src="icon.svg" alt="" /> Shoal
        </span>
        <nav className="pages" aria-label="Pages">
          {Object.entries(PAGES).map(([key, title]) => (
            <a key={key} href={`#/${key}`} aria-current={key === page ? 'page' : undefined}>
              {title}
            </a>
          ))}
        </nav>
        {session?.transaction === 'open' && <span className="badge queued">In a transaction</span>}
        {session?.transaction === 'failed' && (
          <span className="badge failed">Transaction failed: run ROLLBACK</span>
        )}
        <span className="user">{session?.user}</span>
        <button type="button" className="quiet" onClick={() => signOut().then(forgetDraft)}>
          Sign out
        </button>
      </header>
      {/* The editor stays, with its results and whatever it is running. */}
      <EditorPage
        hidden={page !== 'editor'}
        version={version}
        onRan={() => setVersion((n) => n + 1)}
      />
      {page === 'queries' && (id ? <QueryPage key={id} id={id} route={rest} /> : <QueriesPage />)}
      {page === 'nodes' && <NodesPage />}
    </div>
  );
}
