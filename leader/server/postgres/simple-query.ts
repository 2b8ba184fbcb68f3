import { parse } from '../../sql/parser.ts';
import { cutAtSemicolons } from '../../sql/split.ts';
import type { Backend } from './backend.ts';
import type { Source } from './error-response.ts';
import { Portal } from './portal.ts';
import { describeRows } from './rows.ts';

function* statementsOf(script: string): Iterable<Source> {
  for (const { source, start, empty } of cutAtSemicolons(script)) {
    if (!empty) yield { sql: source, script, start };
  }
}

/** Several statements share a transaction, and none runs unless all of them parse. */
export async function runScript(backend: Backend, script: string): Promise<void> {
  const { session, out } = backend;
  const sources = [...statementsOf(script)];
  if (sources.length === 0) out.message('I');
  for (const source of sources.length > 1 ? sources : []) {
    backend.source = source;
    parse(source.sql);
  }
  for (const source of sources) {
    backend.source = source;
    if (sources.length > 1) session.beginImplicit();
    const tag = await runWhole(backend, new Portal(backend, source));
    // Its last statement is not complete until the script has committed.
    if (source === sources.at(-1)) await commitImplicit(backend);
    out.message('C', () => out.string(tag));
    if (out.isFull) await out.flush();
  }
}

async function runWhole({ out }: Backend, portal: Portal): Promise<string> {
  try {
    const columns = await portal.start();
    if (columns.length > 0) describeRows(out, columns);
    return (await portal.run()) ?? '';
  } finally {
    portal.close();
  }
}

export function commitImplicit(backend: Backend): Promise<void> {
  return backend.cancelable(new AbortController(), (signal) => backend.session.endImplicit(signal));
}
