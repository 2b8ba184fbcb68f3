import { formatByteSize } from '../../shared/memory/byte-size.ts';
import type { CounterUnit } from '../../shared/task/counter-names.ts';

const WHOLE = new Intl.NumberFormat('en-US', { maximumFractionDigits: 0 });
const SHORT = new Intl.NumberFormat('en-US', { notation: 'compact', maximumSignificantDigits: 3 });
const THREE_DIGITS = new Intl.NumberFormat('en-US', { maximumSignificantDigits: 3 });

export const bytes = formatByteSize;
export const count = WHOLE.format;

export function shortCount(value: number): string {
  if (value >= 1e15) return value.toExponential(1);
  return value < 10_000 ? count(value) : SHORT.format(value);
}

export function counted(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

export function duration(ms: number): string {
  if (ms < 999.5) return `${THREE_DIGITS.format(Math.round(ms * 100) / 100)} ms`;
  if (ms < 60_000) return `${THREE_DIGITS.format(ms / 1000)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  if (minutes < 60) return `${minutes} min ${seconds % 60} s`;
  return `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

/** A little never reads as nothing, nor nearly all as all. */
export function percent(part: number, whole: number): string {
  const share = whole > 0 ? (100 * part) / whole : 0;
  if (share > 0 && share < 0.1) return '<0.1%';
  if (share > 99.9 && share < 100) return '>99.9%';
  return `${Number(share.toFixed(1))}%`;
}

/** As a CSS length. */
export function width(part: number, whole: number): string {
  return `${whole > 0 ? Math.min(100, (100 * part) / whole) : 0}%`;
}

/** On the browser's clock, with the date unless that is today. */
export function moment(ms: number): string {
  const date = new Date(ms);
  const time = date.toLocaleTimeString('en-GB');
  if (date.toDateString() === new Date().toDateString()) return time;
  return `${date.toLocaleDateString('en-CA')} ${time}`;
}

export const BY_UNIT: Record<CounterUnit, (value: number) => string> = {
  rows: count,
  count,
  bytes,
  ms: duration,
  ratio: THREE_DIGITS.format,
  'rows/s': (value) => `${shortCount(value)} rows/s`,
  'bytes/s': (value) => `${bytes(value)}/s`,
};
