import { createRoot } from 'react-dom/client';
import { currentToken, read, signIn, tell } from './api.ts';
import { App } from './app.tsx';

addEventListener('pagehide', () => {
  if (currentToken()) tell('leave').catch(() => {});
});

// The leader may have restarted since the tab got its token.
if (currentToken()) await read('session').catch(() => {});
// A leader that asks for no password opens at once. Any other shows the form.
if (!currentToken()) await signIn().catch(() => {});
createRoot(document.body.appendChild(document.createElement('div'))).render(<App />);
