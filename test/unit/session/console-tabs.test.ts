import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { Tabs } from '../../../leader/server/http/tabs.ts';

const MINUTE = 60_000;
const HOUR = 60 * MINUTE;

beforeEach(() => {
  vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout', 'Date'] });
  // The cache of tokens holds on to the real `performance`.
  vi.spyOn(performance, 'now').mockImplementation(() => Date.now());
});
afterEach(() => {
  vi.useRealTimers();
  vi.restoreAllMocks();
});

function open({ holdsState = false, connectionLimit = undefined } = {}) {
  const tabs = new Tabs();
  const session = { holdsState, close: vi.fn(async () => {}) };
  const token = tabs.open({ connectionLimit }, session);
  async function isOpenAfter(ms: number) {
    await vi.advanceTimersByTimeAsync(ms);
    return session.close.mock.calls.length === 0;
  }
  return { call: () => tabs.find(token), isOpenAfter };
}

test('a session ends 12 hours after its last call', async () => {
  const { call, isOpenAfter } = open();
  expect(await isOpenAfter(11 * HOUR)).toBe(true);
  call();
  expect(await isOpenAfter(12 * HOUR - MINUTE)).toBe(true);
  expect(await isOpenAfter(2 * MINUTE)).toBe(false);
  expect(call).toThrow('has expired');
});

test.each([{ holdsState: true }, { connectionLimit: 1 }])(
  'one with %o ends 3 minutes after',
  async (holding) => {
    const { call, isOpenAfter } = open(holding);
    expect(await isOpenAfter(2 * MINUTE)).toBe(true);
    call();
    expect(await isOpenAfter(2 * MINUTE)).toBe(true);
    expect(await isOpenAfter(MINUTE)).toBe(false);
    expect(call).toThrow('has expired');
  },
);

test('silence does not end a script that runs', async () => {
  const { call, isOpenAfter } = open({ holdsState: true });
  const tab = call();
  tab.run = new AbortController();
  expect(await isOpenAfter(HOUR)).toBe(true);
  tab.run = undefined;
  expect(await isOpenAfter(3 * MINUTE)).toBe(false);
});
