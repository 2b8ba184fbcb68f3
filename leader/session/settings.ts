import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { DEFAULT_SCAN_SETTINGS, type ScanSettings } from '../../shared/task/scan-settings.ts';
import { formatInterval } from '../../shared/types/format.ts';
import { parseInterval } from '../../shared/types/parse-interval.ts';
import { RETENTION_MS } from '../catalog/catalog-log.ts';
import { DEFAULT_SCHEMA } from '../catalog/objects.ts';
import { RULE_NAMES } from '../optimize/optimize.ts';
import { MAX_RANGE_JOIN_BINS } from '../optimize/rules/bin-range-joins.ts';
import { enableProfiling } from '../profile/show-profile.ts';
import type { Name } from '../sql/ast.ts';
import { unsupported } from '../sql/errors.ts';
import { wordSet } from '../sql/keywords.ts';
import { tooLarge } from '../sql/limits.ts';
import { WORKLOAD_SETTINGS } from '../workload/settings.ts';
import { CLIENT_SETTINGS, label } from './client-settings.ts';
import { count, type Setting, toggle } from './setting.ts';
import { timeZone } from './time-zone-setting.ts';

const DAY_MS = 86_400_000;

/** Well-known settings of PostgreSQL, Redshift and DuckDB. */
const UNSUPPORTED_SETTINGS = wordSet(`
  databases default_null_order enable_case_sensitive_identifier role schemas
  wlm_query_slot_count work_mem
`);

/** Applications keep values of their own under names such as `app.tenant`. */
const CUSTOM_NAME = /^\w+(?:\.\w+)+$/;
const MAX_CHANGED = 1000;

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
  enableProfiling,
  adaptivePlans: toggle('enable_adaptive_plans', 'Plan again between streams, by what they saw'),
  codeCache: toggle('enable_code_cache', 'Reuse plans and compiled segments'),
  columnCache: toggle('enable_external_file_cache', 'Keep decoded columns on the compute nodes'),
  footerCache: toggle('enable_object_cache', 'Keep the footers of Parquet files'),
  dataSkipping: toggle('enable_data_skipping', 'Leave unread what cannot match a filter or a join'),
  readAheadDepth: count(
    'read_ahead_depth',
    'Row groups or ranges that a scan reads ahead: -1 automatic, 0 none',
    DEFAULT_SCAN_SETTINGS.readAheadDepth,
    -1,
  ),
  queryRetries: count('query_retries', 'How often a query may run again after a fault', 3, 0),
  exactKeyLimit: count(
    'dynamic_or_filter_threshold',
    'The most keys that a join sends to a scan as an exact set',
    DEFAULT_SCAN_SETTINGS.exactKeyLimit,
    0,
  ),
  rangeJoinBins: count(
    'range_join_bins',
    'The bins by which a join on a range alone is hashed; 0 leaves it a nested loop',
    0,
    0,
    MAX_RANGE_JOIN_BINS,
  ),
  ...CLIENT_SETTINGS,
};

const ALL: readonly Setting<unknown>[] = Object.values(SETTINGS);
const BY_NAME = new Map(ALL.map((setting) => [setting.name, setting]));

/** The values of one session. */
export class Settings {
  /** Whether a rollback undoes a plain SET. PostgreSQL's clients count on it, and Flight's on not. */
  isTransactional = false;
  /** Until the transaction ends. Undefined stands for the default. */
  private readonly local = new Map<string, Name | undefined>();

  constructor(
    /** What RESET goes back to. Like the others, it is by the settings' names. */
    private readonly defaults = new Map<string, Name>(),
    private readonly changed = new Map<string, Name>(),
  ) {}

  /** The same values, but for those of a transaction. */
  branch(): Settings {
    return new Settings(this.defaults, this.changed);
  }

  /** With those that the application has made up. */
  names(): string[] {
    return [...new Set([...BY_NAME.keys(), ...this.defaults.keys(), ...this.changed.keys()])];
  }

  get<Value>(setting: Setting<Value>): Value {
    const { name, follows, initial } = setting;
    const text =
      (this.local.has(name) ? this.local : this.changed).get(name) ?? this.defaults.get(name);
    if (text) return setting.parse(text);
    return follows ? this.get(follows) : initial;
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

  setDefault(name: Name, value: Name): void {
    this.defaults.set(this.admit(name, value), value);
  }

  set(name: Name, value: Name): void {
    const key = this.admit(name, value);
    this.changed.set(key, value);
    this.local.delete(key);
  }

  setLocal(name: Name, value: Name | undefined): void {
    this.local.set(this.admit(name, value), value);
  }

  /** Gives the way back to the present values, for a rollback. */
  mark(): () => void {
    const restoreLocal = markOf(this.local);
    if (!this.isTransactional) return restoreLocal;
    const restoreChanged = markOf(this.changed);
    return () => {
      restoreLocal();
      restoreChanged();
    };
  }

  endTransaction(): void {
    this.local.clear();
  }

  /** Without a name, resets all but the modes of the transaction. */
  reset(name?: Name): void {
    const keys = name ? [findSetting(name).name] : [...this.changed.keys(), ...this.local.keys()];
    for (const text of keys) {
      this.changed.delete(text);
      if (!findSetting({ text, offset: 0 }).follows) this.local.delete(text);
    }
  }

  /** As SHOW has it. Undefined if there is no such setting. */
  textOf(name: string): string | undefined {
    const key = name.toLowerCase();
    const isGiven = [this.defaults, this.changed, this.local].some((values) => values.has(key));
    const setting = BY_NAME.get(key) ?? (isGiven ? label(key, '') : undefined);
    return setting?.format(this.get(setting));
  }

  /** One value under its own name, or else a row for each setting. */
  show(name?: Name): { readonly header: string[]; readonly rows: string[][] } {
    const text = (setting: Setting<unknown>) => setting.format(this.get(setting));
    if (name) {
      const value = this.textOf(name.text);
      if (value === undefined) throw unknownSetting(name);
      return { header: [name.text.toLowerCase()], rows: [[value]] };
    }
    const rows = ALL.map((setting) => [setting.name, text(setting), setting.description]);
    return { header: ['name', 'setting', 'description'], rows };
  }

  /** Checks a value, and gives the key to keep it under. */
  private admit(name: Name, value: Name | undefined): string {
    const setting = findSetting(name);
    if (value) setting.parse(value);
    if (
      this.textOf(setting.name) === undefined &&
      this.changed.size + this.local.size >= MAX_CHANGED
    ) {
      throw tooLarge('settings', MAX_CHANGED, name.offset);
    }
    return setting.name;
  }
}

function markOf<Value>(values: Map<string, Value>): () => void {
  const entries = [...values];
  return () => {
    values.clear();
    for (const [name, value] of entries) values.set(name, value);
  };
}

export function findSetting(name: Name): Setting<unknown> {
  const key = name.text.toLowerCase();
  const setting = BY_NAME.get(key) ?? (CUSTOM_NAME.test(key) ? label(key, '') : undefined);
  if (!setting) throw unknownSetting(name);
  return setting;
}

export function unknownSetting({ text, offset }: Name): ShoalError {
  if (UNSUPPORTED_SETTINGS.has(text.toLowerCase()))
    return unsupported(`the setting ${text}`, offset);
  const hint = didYouMean(text, BY_NAME.keys()) ?? 'SHOW ALL lists the settings.';
  return new ShoalError('undefinedObject', `there is no setting "${text}"`, { offset, hint });
}
