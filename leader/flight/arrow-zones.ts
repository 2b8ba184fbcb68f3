// Arrow names the zone in which a column's instants are shown: by its IANA name, or as +05:30.

import * as arrow from 'apache-arrow';
import {
  findZone,
  fixedZone,
  formatOffset,
  type TimeZone,
  UTC,
} from '../../shared/types/time-zone.ts';

const OFFSET = /^([+-])(\d\d):(\d\d)$/;

export function shownIn(zone: TimeZone | undefined, field: arrow.Field): arrow.Field {
  if (!zone) return field;
  const name = zone.isFixed ? `${formatOffset(zone.offsetAt(0))}:00`.slice(0, 6) : zone.name;
  return field.clone({ type: new arrow.TimestampMicrosecond(name) });
}

/** Undefined for UTC, and for a field that holds no instants. */
export function zoneOfField({ type }: arrow.Field): TimeZone | undefined {
  if (!arrow.DataType.isTimestamp(type) || !type.timezone || type.timezone === UTC.name)
    return undefined;
  const [, sign, hours, minutes] = OFFSET.exec(type.timezone) ?? [];
  if (!sign) return findZone(type.timezone);
  return fixedZone(Number(sign + hours) * 3600 + Number(sign + minutes) * 60);
}
