// Functions of stretches of time: bins, and periods that overlap.

import { daysFromCivil, wideTimestampAt } from '../../../shared/types/calendar.ts';
import {
  BOOLEAN,
  INTERVAL,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMP_NS,
  TIMESTAMPTZ,
} from '../../../shared/types/sql-type.ts';
import { js, list, rt } from '../../codegen/fragments/code.ts';
import {
  asBigInt,
  asInterval,
  asNumber,
  bigintScalar,
  numberScalar,
} from '../../codegen/values/scalar.ts';
import { booleanValue, validBit } from '../../codegen/values/value.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo, isUntyped, unify } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { dayOf, spread, timestampAt } from '../emitters.ts';
import { type Implementation, type Overload, overloaded } from '../overloads.ts';
import { adjusting, MOMENTS, untypedAsTimestamp } from './date-arguments.ts';
import { addInterval } from './datetime-arithmetic.ts';

/** The first Monday of 2000. */
const USUAL_ORIGIN = literal(wideTimestampAt(daysFromCivil(2000, 1, 3), 0), TIMESTAMP);

function binning(type: SqlType): Implementation {
  return {
    takes: [INTERVAL, type, type],
    gives: type,
    raises: true,
    mayGuess: true,
    emit(site) {
      const { code, args, wide } = site;
      const [width, value, origin] = args;
      const { months, days, micros } = asInterval(width);
      code.run(js`${rt.checkBinWidth}(${spread([width])})`);
      const day = js`${rt.monthBinStart}(${months}, ${dayOf(value)}, ${dayOf(origin)})`;
      const [ofMonths] = timestampAt(site, day, 0).parts;
      const [routine, read] = wide ? [rt.wideBinStart, asBigInt] : [rt.binStart, asNumber];
      const ofLength = js`${routine}(${days}, ${micros}, ${read(value)}, ${read(origin)})`;
      return (wide ? bigintScalar : numberScalar)(js`${months} === 0 ? ${ofLength} : ${ofMonths}`);
    },
  };
}

const dateBin = overloaded(
  {
    name: 'date_bin',
    usage: 'date_bin(width, x, origin)',
    summary: 'The start of the bin around a timestamp, where one bin starts at `origin`.',
  },
  [binning(TIMESTAMP), binning(TIMESTAMPTZ)],
);

/** Bins follow the session's clocks, so that one of a day starts at its midnight. */
function bucket(width: Expr, value: Expr, origin: Expr): Expr {
  const args = [width, castTo(value, TIMESTAMP), castTo(origin, TIMESTAMP)];
  return { kind: 'call', name: dateBin.name, args, type: TIMESTAMP };
}

function bucketsOf(type: SqlType): Overload[] {
  const gives = type === TIMESTAMP_NS ? TIMESTAMP : type;
  return [
    {
      takes: [INTERVAL, type],
      rewrite: ([width, value]) => castTo(bucket(width, value, USUAL_ORIGIN), gives),
    },
    {
      takes: [INTERVAL, type, type],
      rewrite: ([width, value, origin]) => castTo(bucket(width, value, origin), gives),
    },
    {
      takes: [INTERVAL, type, INTERVAL],
      rewrite([width, value, offset]) {
        const back = addInterval('-', castTo(value, TIMESTAMP), offset);
        return castTo(addInterval('+', bucket(width, back, USUAL_ORIGIN), offset), gives);
      },
    },
  ];
}

const timeBucket = overloaded(
  {
    name: 'time_bucket',
    usage: 'time_bucket(width, x[, origin or offset])',
    summary: 'The same, in the type of `x`. By default bins start on Mondays, or in January.',
  },
  MOMENTS.flatMap(bucketsOf),
);

const overlaps: ScalarFunction = {
  name: 'overlaps',
  usage: '(start, end) OVERLAPS (start, end)',
  summary:
    'Whether two periods share a moment. A period lacks its end, which may be given as an INTERVAL.',
  canFail: false,
  skipsNulls: true,
  givesNull: true,
  bind(args) {
    if (args.length !== 4) return undefined;
    const ends = args.map((arg, at) =>
      at % 2 === 1 && arg.type.kind === 'interval'
        ? addInterval('+', untypedAsTimestamp(args[at - 1]), arg)
        : arg,
    );
    const alike = unify(ends.every(isUntyped) ? ends.map(untypedAsTimestamp) : ends, 'OVERLAPS');
    const isTemporal = [...MOMENTS, TIME].some(({ kind }) => kind === alike[0].type.kind);
    return isTemporal ? { kind: 'call', name: 'overlaps', args: alike, type: BOOLEAN } : undefined;
  },
  emit({ code, args, wide }) {
    const ends = args.map(
      (end) => js`${validBit(end)} ? ${(wide ? asBigInt : asNumber)(end)} : null`,
    );
    const answer = code.constant('answer', js`${rt.periodsOverlap}(${list(ends)})`);
    return booleanValue(js`${answer} > 0 ? 1 : 0`, js`${answer} < 0 ? 0 : 1`);
  },
};

const finite = overloaded(
  {
    name: 'is_finite_time',
    aliases: ['isfinite'],
    usage: 'isfinite(x)',
    summary: 'True of every date, timestamp and interval.',
  },
  [...MOMENTS, INTERVAL].map((type) => ({
    takes: [type],
    gives: BOOLEAN,
    emit: () => numberScalar(js`1`),
  })),
);

export const DATE_PERIODS = [
  dateBin,
  adjusting((at) => at === 1, untypedAsTimestamp, timeBucket),
  overlaps,
  finite,
];
