import { execFileSync } from 'node:child_process';
import { type Browser, chromium } from 'playwright-core';

/** No name resolves but one, so neither a page nor Chromium reaches another machine. */
const RESOLVER_RULES = 'MAP rebound.test 127.0.0.1, MAP * ~NOTFOUND, EXCLUDE 127.0.0.1';

/** The Chromium on the PATH, or the one that SHOAL_CHROMIUM names. */
export function startBrowser(): Promise<Browser> {
  const executablePath =
    process.env.SHOAL_CHROMIUM ?? execFileSync('which', ['chromium'], { encoding: 'utf8' }).trim();
  const args = [
    '--disable-gpu',
    '--disable-quic',
    '--no-proxy-server',
    `--host-resolver-rules=${RESOLVER_RULES}`,
  ];
  return chromium.launch({ executablePath, args });
}

/** A tab of a laptop's size, with no stored state. `faults` collects what a sound page never does. */
export async function openTab(browser: Browser, url: string) {
  const page = await browser.newPage({ viewport: { width: 1366, height: 768 } });
  const faults: string[] = [];
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url());
  });
  page.on('pageerror', (error) => faults.push(String(error)));
  page.on('dialog', (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  // A breach of the content security policy is among these. A refusal by the server is no fault.
  page.on('console', (message) => {
    const isRefusal = message.text().startsWith('Failed to load resource: the server responded');
    if (message.type() === 'error' && !isRefusal) faults.push(message.text());
  });
  await page.goto(url);
  return { page, faults };
}
