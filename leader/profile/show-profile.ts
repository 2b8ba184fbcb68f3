// `enable_profiling`: the profile of each query, for the protocol to send beside its result.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { unlessSlow } from '../history/unless-slow.ts';
import type { Client, StatementResult } from '../session/session.ts';
import { invalidSetting, type Setting } from '../session/setting.ts';
import type { RunningStatement } from '../workload/running.ts';
import { profileLines } from './profile-lines.ts';

type Format = 'off' | 'query_tree' | 'json';

/** With DuckDB's other values, and those of a switch. */
const FORMATS: readonly (readonly [RegExp, Format])[] = [
  [/^(?:query_tree|query_tree_optimizer|true|on)$/i, 'query_tree'],
  [/^json$/i, 'json'],
  [/^(?:no_output|false|off)$/i, 'off'],
];

export const enableProfiling: Setting<Format> = {
  name: 'enable_profiling',
  description: "Send each query's profile after its rows: query_tree, json or off",
  initial: 'off',
  parse(value) {
    const found = FORMATS.find(([pattern]) => pattern.test(value.text));
    if (!found) throw invalidSetting('enable_profiling', 'query_tree, json or off', value);
    return found[1];
  },
  format: String,
};

/** A cancelled statement ends before its nodes have reported. */
const MAX_REPORT_WAIT_MS = 500;

interface Viewer {
  readonly format: Format;
  readonly client?: Client;
  /** No protocol sees the end of a cursor's query, so its profile is sent from here. */
  readonly isCursor?: boolean;
}

/** Only a statement that has run a plan shows one, and EXPLAIN has said what it was asked to. */
export async function showingProfile(
  work: Promise<StatementResult>,
  { record }: RunningStatement,
  { format, client, isCursor }: Viewer,
): Promise<StatementResult> {
  if (format === 'off') return work;
  const shownProfile = () => {
    const profile = record.profile();
    if (!profile || profile.plans.length === 0) return undefined;
    return format === 'json' ? JSON.stringify(profile) : profileLines(profile).join('\n');
  };
  const notify = () => {
    const text = client?.notify && shownProfile();
    if (text) client.notify?.('notice', new ShoalError('successfulCompletion', text));
  };
  const fail = async (error: unknown): Promise<never> => {
    await unlessSlow(Promise.all(record.expected()), MAX_REPORT_WAIT_MS);
    notify();
    throw error;
  };
  const result = await work.catch(fail);
  const { batches, command } = result;
  if (command === 'EXPLAIN') return result;
  if (!(Symbol.asyncIterator in batches)) return { ...result, shownProfile };
  async function* followed() {
    try {
      yield* batches;
    } catch (error) {
      await fail(error);
    }
    if (isCursor) notify();
  }
  return { ...result, batches: followed(), shownProfile };
}
