import { formatByteSize, parseByteSize } from '../../shared/memory/byte-size.ts';
import { invalidSetting, type Setting } from '../session/setting.ts';
import type { Name } from '../sql/ast.ts';
import { DEFAULT_TIERS, formatTiers, parseTiers } from './tiers.ts';

const MAX_THREADS = 1024;
/** The longest that a timer can wait. */
const MAX_TIMEOUT_MS = 2 ** 31 - 1;
const UNIT_MS = { d: 86_400_000, h: 3_600_000, min: 60_000, s: 1000, ms: 1 };
const NONE = /^(none|0|-1)$/i;

/** `read` gives undefined for a text that is not what `expected` says. */
function setting<Value>(spec: {
  name: string;
  description: string;
  expected: string;
  initial: Value;
  read(text: string): Value | undefined;
  format(value: Value): string;
}): Setting<Value> {
  const parse = (given: Name): Value => {
    const value = spec.read(given.text.trim());
    if (value === undefined) throw invalidSetting(spec.name, spec.expected, given);
    return value;
  };
  return { ...spec, parse };
}

function size(name: string, description: string) {
  return setting({
    name,
    description,
    expected: "a size such as '4GB', or 'none'",
    initial: Infinity,
    read: (text) => (NONE.test(text) ? Infinity : parseByteSize(text) || undefined),
    format: (bytes) => (bytes === Infinity ? 'none' : formatByteSize(bytes)),
  });
}

function readMilliseconds(text: string): number | undefined {
  const [, count, unit = 'ms'] = /^(\d+(?:\.\d+)?)\s*([a-z]+)?$/i.exec(text) ?? [];
  const [, unitMs] = Object.entries(UNIT_MS).find(([name]) => name === unit.toLowerCase()) ?? [];
  const ms = Math.ceil(Number(count) * Number(unitMs));
  return ms <= MAX_TIMEOUT_MS ? ms : undefined;
}

/** In the largest unit that is exact, as PostgreSQL shows it. */
function formatMilliseconds(ms: number): string {
  const unit = Object.entries(UNIT_MS).find(([, unitMs]) => ms > 0 && ms % unitMs === 0);
  return unit ? `${ms / unit[1]}${unit[0]}` : '0';
}

export const WORKLOAD_SETTINGS = {
  memoryLimit: size('memory_limit', 'The most memory that a query holds on each node'),
  scanLimit: size('scan_limit', 'A query is stopped once it has scanned this many bytes'),
  threads: setting({
    name: 'threads',
    description: 'The slices that a query uses on each node; 0 leaves it to the estimate',
    expected: `a whole number from 0 to ${MAX_THREADS}`,
    initial: 0,
    read: (text) => (/^\d+$/.test(text) && Number(text) <= MAX_THREADS ? Number(text) : undefined),
    format: String,
  }),
  statementTimeout: setting({
    name: 'statement_timeout',
    description: 'A statement is canceled after this long; 0 never',
    expected: "milliseconds or a time such as '30s' (in ms, s, min, h or d), of at most 24 days",
    initial: 0,
    read: readMilliseconds,
    format: formatMilliseconds,
  }),
  sizeTiers: setting({
    name: 'size_tiers',
    description: 'The sizes from which EXPLAIN (ESTIMATE) picks one, each as vCPUs:memory',
    expected: "a list such as '1:4GB, 2:8GB'",
    initial: DEFAULT_TIERS,
    read: parseTiers,
    format: formatTiers,
  }),
  price: setting({
    name: 'vcpu_hour_price',
    description: 'What EXPLAIN (ESTIMATE) takes a vCPU to cost for an hour; 0 shows no cost',
    expected: 'a number, 0 or more',
    initial: 0,
    read: (text) => (/^(\d+\.?\d*|\.\d+)$/.test(text) ? Number(text) : undefined),
    format: String,
  }),
};
