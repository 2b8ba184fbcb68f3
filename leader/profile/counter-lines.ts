import { COUNTERS } from '../../shared/task/counter-names.ts';
import type { ProfileCounters } from './document.ts';

const LINE_WIDTH = 90;
const PLACES = new Map(Object.keys(COUNTERS).map((name, at) => [name, at]));

/** Every counter by its name, exactly, several to a line. */
export function counterLines(counters: ProfileCounters): string[] {
  const placeOf = (name: string) => PLACES.get(name) ?? PLACES.size;
  const names = Object.keys(counters).sort((a, b) => placeOf(a) - placeOf(b));
  const lines: string[] = [];
  for (const name of names) {
    const item = `${name}: ${withUnit(name, counters[name])}`;
    const last = lines.length - 1;
    if (last >= 0 && lines[last].length + item.length < LINE_WIDTH) lines[last] += `, ${item}`;
    else lines.push(item);
  }
  return lines;
}

function withUnit(name: string, value: number): string {
  const unit = COUNTERS[name]?.unit;
  if (unit === 'ms') return `${value.toFixed(3)} ms`;
  return unit === 'rows/s' || unit === 'bytes/s' ? `${Math.round(value)} ${unit}` : `${value}`;
}
