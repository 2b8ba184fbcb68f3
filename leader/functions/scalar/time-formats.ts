// Dates and times to text and back, by a format.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { templateReader } from '../../../shared/runtime/scalar/moment-formats/readers.ts';
import { compileStrftime } from '../../../shared/runtime/scalar/moment-formats/strftime.ts';
import { signedRange } from '../../../shared/types/range.ts';
import {
  BOOLEAN,
  DATE,
  INTERVAL,
  isMoment,
  type SqlType,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import { asNumber, convert, numberScalar, type Scalar } from '../../codegen/values/scalar.ts';
import { assignValue, declareValue } from '../../codegen/values/value.ts';
import { literal, TRUE } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../coerce.ts';
import type { CallSite, ScalarFunction } from '../definition.ts';
import { builtText, resultClass, spread, timestampAt } from '../emitters.ts';
import { type Implementation, type Overload, overloaded, writtenText } from '../overloads.ts';
import { sessionZoneName } from '../session-zone.ts';
import { checking, dayAndTime, MOMENTS, prepared, untypedAsTimestamp } from './date-arguments.ts';
import { FROM_EPOCH } from './date-constructors.ts';

function emitMoment(compile: Code, { code, args: [value, text, zoneName] }: CallSite): Scalar {
  const format = prepared(code, compile, text);
  const zone = zoneName ? prepared(code, rt.zoneNamed, zoneName) : js`undefined`;
  const nanos =
    value.type.kind === 'timestamp_ns'
      ? js`${rt.nanosPastMicro}(${list(convert(value, 'int64').parts)})`
      : 0;
  return builtText(code, (buffer) =>
    code.run(js`${rt.appendMoment}(${buffer}, ${format}, ${dayAndTime(value)}, ${nanos}, ${zone})`),
  );
}

/** A call on a TIMESTAMPTZ has the session's zone as a third argument. */
function writing(compile: Code, check?: (format: string) => unknown): Implementation[] {
  const behaviour = {
    gives: VARCHAR,
    raises: check !== undefined,
    isSafeOn: (args: readonly Expr[]) => args[1].kind === 'literal',
    bind: check && checking(1, check),
    emit: (site: CallSite) => emitMoment(compile, site),
  };
  return MOMENTS.map((type) => ({
    takes: type === TIMESTAMPTZ ? [type, VARCHAR, VARCHAR] : [type, VARCHAR],
    ...behaviour,
  }));
}

function takingSessionZone(definition: ScalarFunction): ScalarFunction {
  const bind = (args: readonly Expr[]) => {
    if (args.length !== 2) return undefined;
    return definition.bind(
      args[0].type.kind === 'timestamptz' ? [...args, sessionZoneName()] : args,
    );
  };
  return { ...definition, bind };
}

const ofLengths = [INTERVAL, TIME].map(
  (type): Implementation => ({
    takes: [type, VARCHAR],
    gives: VARCHAR,
    raises: true,
    emit({ code, args: [value, text] }) {
      const format = prepared(code, rt.compileTemplate, text);
      const parts = list(type === TIME ? [0, 0, asNumber(value)] : value.parts);
      return builtText(code, (buffer) =>
        code.run(js`${rt.appendInterval}(${buffer}, ${format}, ${parts})`),
      );
    },
  }),
);

const byTemplateInZone = takingSessionZone(
  overloaded(
    {
      name: 'to_char_of_time',
      aliases: ['to_char'],
      usage: 'to_char(x, template)',
      summary:
        'A date, time, timestamp or interval as text, by a [template](dates.md#templates) such as `DD Mon YYYY`.',
    },
    [...writing(rt.compileTemplate), ...ofLengths],
  ),
);

/** To PostgreSQL a date is an instant here, which shows only where the template has a zone. */
const toChar: ScalarFunction = {
  ...byTemplateInZone,
  bind(args) {
    const showsZone =
      args[0]?.type.kind === 'date' && args[1] && /tz|of/i.test(writtenText(args[1]) ?? '');
    return byTemplateInZone.bind(showsZone ? args.with(0, castTo(args[0], TIMESTAMPTZ)) : args);
  },
};

const formatFirstOrLast = takingSessionZone(
  overloaded(
    {
      name: 'strftime',
      usage: 'strftime(x, format)',
      summary: 'A date or timestamp as text, in a [format](dates.md#formats) such as `%d/%m/%Y`.',
    },
    writing(rt.compileStrftime, compileStrftime),
  ),
);

const strftime: ScalarFunction = {
  ...formatFirstOrLast,
  bind(args) {
    const [value, ...rest] = args[1] && isMoment(args[1].type) ? args.toReversed() : args;
    return value && formatFirstOrLast.bind([untypedAsTimestamp(value), ...rest]);
  },
};

function nameOf(name: string, summary: string, format: string): ScalarFunction {
  const bind = (args: readonly Expr[]) =>
    args.length === 1 ? strftime.bind([args[0], literal(format, VARCHAR)]) : undefined;
  return { name, usage: `${name}(x)`, summary, canFail: false, bind };
}

/** Reads the first argument by the second. The third is the zone of a text that names none. */
function emitRead(site: CallSite, newReader: Code, carries: Code = js`false`) {
  const { code, args, result } = site;
  const reader = prepared(code, newReader, args[1]);
  const fits = code.constant('fits', js`${reader}.read(${spread([args[0]])}, ${carries})`);
  const [day, time] = [js`${reader}.day`, js`${reader}.time`];
  const moment = () => {
    if (result.kind === 'date') return numberScalar(day);
    const ahead = js`${reader}.ahead(${prepared(code, rt.zoneNamed, args[2])})`;
    return timestampAt(site, day, js`${time} - ${ahead}`);
  };
  return { reader, fits, moment };
}

function readOrFail(site: CallSite, newReader: Code, carries?: Code): Scalar {
  const { reader, fits, moment } = emitRead(site, newReader, carries);
  site.code.when(js`!${fits}`, () => site.code.run(js`${reader}.fail()`));
  return moment();
}

/** Redshift's third argument, if false, lets fields overflow. */
function byTemplate(name: string, gives: SqlType): Overload[] {
  const rewrite = ([text, template, isStrict = TRUE]: readonly Expr[]): Expr => {
    const args = [text, template, sessionZoneName(), isStrict];
    return checking(1, templateReader)(args, () => ({ kind: 'call', name, args, type: gives }));
  };
  return [
    { takes: [VARCHAR, VARCHAR], rewrite },
    { takes: [VARCHAR, VARCHAR, BOOLEAN], rewrite },
    {
      takes: [VARCHAR, VARCHAR, VARCHAR, BOOLEAN],
      gives,
      raises: true,
      mayGuess: true,
      emit: (site) => readOrFail(site, rt.templateReader, js`!${asNumber(site.args[3])}`),
    },
  ];
}

/** Redshift casts a number or a date to text first, as in `to_date(20240131, 'YYYYMMDD')`. */
function readingAnyValue(definition: ScalarFunction): ScalarFunction {
  const bind = ([value, ...rest]: readonly Expr[]) => {
    if (!value || rest.length > 2) return undefined;
    return definition.bind([rest.length > 0 ? castTo(value, VARCHAR) : value, ...rest]);
  };
  return { ...definition, bind };
}

const toDate = overloaded(
  {
    name: 'to_date',
    usage: 'to_date(text, template[, is_strict])',
    summary:
      'The DATE that text spells by such a template. If `is_strict` is false, June 31st is July 1st.',
  },
  byTemplate('to_date', DATE),
);

const toTimestamp = overloaded(
  {
    name: 'to_timestamp',
    usage: 'to_timestamp(text, template[, is_strict]), to_timestamp(seconds)',
    summary: 'Likewise the TIMESTAMPTZ, or that of so many seconds since 1970.',
  },
  [...byTemplate('to_timestamp', TIMESTAMPTZ), FROM_EPOCH],
);

/** The format decides the type, so it must be a constant. */
function bindStrptime(name: string, args: readonly Expr[]): Expr | undefined {
  if (args.length !== 2 || args[0].type.kind !== 'varchar') return undefined;
  if (args[1].kind !== 'literal' || args[1].type.kind !== 'varchar') {
    throw new ShoalError('featureNotSupported', `the format of ${name} must be one constant text`);
  }
  const { parts } = compileStrftime(writtenText(args[1]) ?? '');
  const isZoned = parts.some(({ kind }) => kind === 'offset' || kind === 'zone');
  const operands = [...args.map((arg) => castTo(arg, VARCHAR)), literal('UTC', VARCHAR)];
  return { kind: 'call', name, args: operands, type: isZoned ? TIMESTAMPTZ : TIMESTAMP };
}

/** A year has at most four digits. */
const STRPTIME_RANGE = signedRange(59);

const strptime: ScalarFunction = {
  name: 'strptime',
  usage: 'strptime(text, format)',
  summary: 'The TIMESTAMP that text spells in such a format; with `%z` or `%Z`, the TIMESTAMPTZ.',
  canFail: true,
  mayGuess: true,
  bind: (args) => bindStrptime('strptime', args),
  range: () => STRPTIME_RANGE,
  emit: (site) => readOrFail(site, rt.strptimeReader),
};

const tryStrptime: ScalarFunction = {
  ...strptime,
  name: 'try_strptime',
  usage: 'try_strptime(text, format)',
  summary: 'The same, or NULL if the text does not fit.',
  canFail: false,
  givesNull: true,
  bind: (args) => bindStrptime('try_strptime', args),
  emit(site) {
    const { fits, moment } = emitRead(site, rt.strptimeReader);
    const outcome = declareValue(site.code, { class: resultClass(site), nullable: true });
    site.code.when(fits, () => assignValue(site.code, outcome, moment()));
    return outcome;
  },
};

export const TIME_FORMATS = [
  toChar,
  ...[toDate, toTimestamp].map(readingAnyValue),
  strftime,
  strptime,
  tryStrptime,
  nameOf('dayname', 'The English name of the day of the week.', '%A'),
  nameOf('monthname', 'The English name of the month.', '%B'),
];
