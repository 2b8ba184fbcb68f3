import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { DEFAULT_SCAN_SETTINGS, type ScanSettings } from '../../shared/task/scan-settings.ts';
import { formatInterval } from '../../shared/types/format.ts';
import { parseInterval } from '../../shared/types/parse-interval.ts';
import { RETENTION_MS } from '../catalog/catalog-log.ts';
import { DEFAULT_SCHEMA } from '../catalog/objects.ts';
import { RULE_NAMES } from '../optimize/optimize.ts';
import type { Name } from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import { wordSet } from '../sql/keywords.ts';
import { WORKLOAD_SETTINGS } from '../workload/settings.ts';
import { timeZone } from './time-zone-setting.ts';

const DAY_MS = 86_400_000;

/** Well-known settings of PostgreSQL, Redshift and DuckDB. */
const UNSUPPORTED_SETTINGS = wordSet(`
  application_name client_encoding client_min_messages databases datestyle default_null_order
  default_transaction_isolation enable_case_sensitive_identifier enable_result_cache_for_session
  extra_float_digits intervalstyle lock_timeout query_group role schemas
  server_version standard_conforming_strings transaction_isolation
  wlm_query_slot_count work_mem
`);

export interface Setting<Value> {
  readonly name: string;
  readonly description: string;
  readonly initial: Value;
  /** Throws if the text is no value of this setting. */
  parse(text: Name): Value;
  format(value: Value): string;
}

function toggle(name: string, description: string): Setting<boolean> {
  const parse = ({ text, offset }: Name) => {
    if (/^(true|on|yes|t|y|1)$/i.test(text)) return true;
    if (/^(false|off|no|f|n|0)$/i.test(text)) return false;
    const message = `${name} must be true or false, not "${text}"`;
    throw new ShoalError('invalidParameterValue', message, { offset });
  };
  return { name, description, initial: true, parse, format: String };
}

function count(name: string, description: string, initial: number, least: number): Setting<number> {
  const parse = ({ text, offset }: Name) => {
    if (/^[-+]?\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    const message = `${name} must be a whole number, ${least} or more, not "${text}"`;
    throw new ShoalError('invalidParameterValue', message, { offset });
  };
  return { name, description, initial, parse, format: String };
}

function parseRules({ text, offset }: Name): ReadonlySet<string> {
  const known: readonly string[] = [...RULE_NAMES];
  const rules = text.split(',').map((rule) => rule.trim().toLowerCase());
  const unknown = rules.find((rule) => rule && !known.includes(rule));
  if (unknown === undefined) return new Set(rules.filter(Boolean));
  const hint = didYouMean(unknown, known) ?? `The rules are ${known.join(', ')}.`;
  const message = `there is no optimizer rule "${unknown}"`;
  throw new ShoalError('invalidParameterValue', message, { offset, hint });
}

const disabledOptimizers: Setting<ReadonlySet<string>> = {
  name: 'disabled_optimizers',
  description: 'Optimizer rules to skip, separated by commas',
  initial: new Set(),
  parse: parseRules,
  format: (rules) => [...rules].join(','),
};

/** No schema is named after a user, so "$user" matches none. */
const searchPath: Setting<readonly string[]> = {
  name: 'search_path',
  description: 'Schemas in which names are sought. New objects go in the first that exists',
  initial: ['$user', DEFAULT_SCHEMA],
  parse: ({ text }) =>
    text.split(',').flatMap((name) => name.trim().replace(/^"(.*)"$/s, '$1') || []),
  format: (schemas) => schemas.join(', '),
};

/** In milliseconds. */
const snapshotRetention: Setting<number> = {
  name: 'snapshot_retention',
  description: 'How much of the past VACUUM keeps, as an interval',
  initial: RETENTION_MS,
  parse({ text, offset }) {
    const { months, days, micros } = parseInterval(text);
    const ms = (months * 30 + days) * DAY_MS + Math.ceil(micros / 1000);
    // A bare number would be seconds, where days may well be meant.
    if (ms === 0 || (ms > 0 && Number.isNaN(Number(text)))) return ms;
    const message = `snapshot_retention must be a length of time, such as '2 days', not "${text}"`;
    throw new ShoalError('invalidParameterValue', message, { offset });
  },
  format: (ms) =>
    formatInterval({ months: 0, days: Math.floor(ms / DAY_MS), micros: (ms % DAY_MS) * 1000 }),
};

export const SETTINGS = {
  ...WORKLOAD_SETTINGS,
  snapshotRetention,
  searchPath,
  timeZone,
  disabledOptimizers,
  codeCache: toggle('enable_code_cache', 'Reuse compiled segments'),
  columnCache: toggle('enable_external_file_cache', 'Keep decoded columns on the compute nodes'),
  footerCache: toggle('enable_object_cache', 'Keep the footers of Parquet files'),
  dataSkipping: toggle('enable_data_skipping', 'Leave unread what cannot match a filter or a join'),
  readAheadDepth: count(
    'read_ahead_depth',
    'Row groups or ranges that a scan reads ahead: -1 automatic, 0 none',
    DEFAULT_SCAN_SETTINGS.readAheadDepth,
    -1,
  ),
  exactKeyLimit: count(
    'dynamic_or_filter_threshold',
    'The most keys that a join sends to a scan as an exact set',
    DEFAULT_SCAN_SETTINGS.exactKeyLimit,
    0,
  ),
};

const ALL: readonly Setting<unknown>[] = Object.values(SETTINGS);

/** The values of one session. */
export class Settings {
  private readonly changed = new Map<Setting<unknown>, Name>();

  get<Value>(setting: Setting<Value>): Value {
    const text = this.changed.get(setting);
    return text ? setting.parse(text) : setting.initial;
  }

  forScans(): ScanSettings {
    return {
      useColumnCache: this.get(SETTINGS.columnCache),
      useFooterCache: this.get(SETTINGS.footerCache),
      useDataSkipping: this.get(SETTINGS.dataSkipping),
      readAheadDepth: this.get(SETTINGS.readAheadDepth),
      exactKeyLimit: this.get(SETTINGS.exactKeyLimit),
    };
  }

  set(name: Name, value: Name): void {
    const setting = findSetting(name);
    setting.parse(value);
    this.changed.set(setting, value);
  }

  /** Without a name, resets all. */
  reset(name?: Name): void {
    if (name) this.changed.delete(findSetting(name));
    else this.changed.clear();
  }

  /** One value under its own name, or else a row for each setting. */
  show(name?: Name): { readonly header: string[]; readonly rows: string[][] } {
    const text = (setting: Setting<unknown>) => setting.format(this.get(setting));
    if (name) {
      const setting = findSetting(name);
      return { header: [setting.name], rows: [[text(setting)]] };
    }
    const rows = ALL.map((setting) => [setting.name, text(setting), setting.description]);
    return { header: ['name', 'setting', 'description'], rows };
  }
}

function findSetting({ text, offset }: Name): Setting<unknown> {
  const setting = ALL.find(({ name }) => name === text.toLowerCase());
  if (setting) return setting;
  if (UNSUPPORTED_SETTINGS.has(text.toLowerCase()))
    throw unsupported(`the setting ${text}`, offset);
  const names = ALL.map(({ name }) => name);
  const hint = didYouMean(text, names) ?? 'SHOW ALL lists the settings.';
  throw new ShoalError('undefinedObject', `there is no setting "${text}"`, { offset, hint });
}
