import type { Failure, Readings, RunEvent } from '../server/http/messages.ts';

export type Query = Readonly<Record<string, string | number>>;

/** In the tab's own storage: the session outlives a reload, and no other tab shares it. */
const TOKEN = 'shoal.token';

/** Fires `change` when the tab gains or loses its session. */
export const account = new EventTarget();

class Refusal extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

export function failureOf(error: unknown): Failure {
  if (error instanceof Refusal) return error.failure;
  return { sqlState: '08006', message: 'the leader does not answer', hint: String(error) };
}

export function currentToken(): string | null {
  return sessionStorage.getItem(TOKEN);
}

/** Whether the leader, and not the user, ended the last session. */
export let wasSessionLost = false;

function setToken(token?: string, isLost = false): void {
  wasSessionLost = isLost;
  if (token) sessionStorage.setItem(TOKEN, token);
  else sessionStorage.removeItem(TOKEN);
  account.dispatchEvent(new Event('change'));
}

async function call(name: string, query: Query, init: RequestInit): Promise<Response> {
  const token = currentToken();
  const search = new URLSearchParams(
    Object.entries(query).map(([key, value]) => [key, `${value}`]),
  );
  const headers = { authorization: `Bearer ${token}`, 'content-type': 'application/json' };
  const response = await fetch(`api/${name}?${search}`, { ...init, headers });
  if (response.ok) return response;
  if (response.status === 401 && token !== null && token === currentToken())
    setToken(undefined, true);
  throw new Refusal(await response.json());
}

export async function read<Name extends keyof Readings>(
  name: Name,
  query: Query = {},
  signal?: AbortSignal,
): Promise<Readings[Name]> {
  return (await call(name, query, { signal })).json();
}

/** The request outlives the page. */
export async function tell(name: 'stop' | 'cancel' | 'leave' | 'sign-out', query: Query = {}) {
  await call(name, query, { method: 'POST', keepalive: true });
}

/** Without a name, it asks to be let in as whoever needs no password. */
export async function signIn(user = '', password = ''): Promise<void> {
  const body = JSON.stringify({ user, password });
  const response = await call('sign-in', {}, { method: 'POST', body });
  setToken((await response.json()).token);
}

export async function signOut(): Promise<void> {
  const told = tell('sign-out');
  setToken();
  await told.catch(() => {});
}

export async function* run(sql: string): AsyncIterable<RunEvent> {
  const { body } = await call('run', {}, { method: 'POST', body: JSON.stringify({ sql }) });
  const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
  let unended = '';
  for (let chunk = await reader?.read(); chunk?.value; chunk = await reader?.read()) {
    const lines = chunk.value.split('\n');
    lines[0] = unended + lines[0];
    unended = lines.pop() ?? '';
    for (const line of lines) yield JSON.parse(line);
  }
}
