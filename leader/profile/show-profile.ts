// `enable_profiling`: the profile of each query, for the protocol to send beside its result.

import type { StatementResult } from '../session/session.ts';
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

/** Only a statement that has run a plan shows one, and EXPLAIN has said what it was asked to. */
export function showingProfile(
  result: StatementResult,
  { record }: RunningStatement,
  format: Format,
): StatementResult {
  if (format === 'off' || result.command === 'EXPLAIN') return result;
  const shownProfile = () => {
    const profile = record.profile();
    if (!profile || profile.plans.length === 0) return undefined;
    return format === 'json' ? JSON.stringify(profile) : profileLines(profile).join('\n');
  };
  return { ...result, shownProfile };
}
