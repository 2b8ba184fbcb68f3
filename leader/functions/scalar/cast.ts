import { wideTimestampAt } from '../../../shared/types/calendar.ts';
import type { TypeKind } from '../../../shared/types/sql-type.ts';
import { numberScalar } from '../../codegen/values/scalar.ts';
import type { ScalarFunction } from '../definition.ts';
import { dayOf, timestampAt } from '../emitters.ts';
import { type Behaviour, dispatchTo, rangeOf } from '../overloads.ts';
import { mapRange } from '../ranges.ts';
import { daysOf } from './date-fields.ts';
import { numberCast } from './number-casts.ts';
import { FROM_TEXT, TO_TEXT } from './text-casts.ts';

const dateToTimestamp: Behaviour = {
  range: ([date]) => mapRange(rangeOf(date), (days) => wideTimestampAt(Number(days), 0)),
  mayGuess: true,
  emit: (site) => timestampAt(site, dayOf(site.args[0]), 0),
};

const timestampToDate: Behaviour = {
  range: ([timestamp]) => daysOf(timestamp),
  emit: ({ args: [timestamp] }) => numberScalar(dayOf(timestamp)),
};

function castBetween(from: TypeKind, to: TypeKind): Behaviour {
  if (from === 'varchar') return FROM_TEXT;
  if (to === 'varchar') return TO_TEXT;
  if (to === 'timestamp') return dateToTimestamp;
  return to === 'date' ? timestampToDate : numberCast(from, to);
}

/** What a `cast` expression does: a call with one argument, whose result has the target type. */
export const CAST: ScalarFunction = {
  name: 'cast',
  usage: 'CAST(x AS type), x::type',
  summary: 'The value in another type.',
  bind: () => undefined,
  ...dispatchTo(([from], to) => castBetween(from.kind, to.kind)),
};
