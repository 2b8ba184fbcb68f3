import { formatOffset, type TimeZone, UTC, zoneNamed } from '../../shared/types/time-zone.ts';
import { inSessionZone } from '../functions/session-zone.ts';
import type { Name } from '../sql/ast.ts';
import type { ResultColumn } from './session.ts';

/** As a setting, these name regions with daylight saving. Elsewhere they are abbreviations. */
const REGIONS = new Map([
  ['wet', 'Europe/Lisbon'],
  ['cet', 'Europe/Brussels'],
  ['met', 'Europe/Brussels'],
  ['eet', 'Europe/Athens'],
]);

/** A bare number counts hours east of Greenwich, unlike the POSIX zone that stands for it. */
function nameOf(text: string): string {
  if (!/^[+-]?\d+(\.\d+)?$/.test(text)) return REGIONS.get(text.toLowerCase()) ?? text;
  const offset = Math.round(Number(text) * 3600);
  return `<${formatOffset(offset)}>${formatOffset(-offset)}`;
}

export const timeZone = {
  name: 'timezone',
  description: 'The time zone in which TIMESTAMPTZ values are read, shown and taken apart',
  initial: UTC,
  parse: ({ text }: Name): TimeZone => zoneNamed(nameOf(text)),
  format: (zone: TimeZone): string => zone.name,
};

/** Binds a statement in the zone, and tells its client to show instants there. */
export async function inZone<Result extends { readonly columns: readonly ResultColumn[] }>(
  zone: TimeZone,
  work: () => Promise<Result>,
): Promise<Result> {
  const result = await inSessionZone(zone, work);
  if (zone === UTC) return result;
  const shown = (column: ResultColumn) =>
    column.type.kind === 'timestamptz' ? { ...column, zone } : column;
  return { ...result, columns: result.columns.map(shown) };
}
