import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { parseNumberTemplate } from '../../../shared/runtime/scalar/number-template.ts';
import {
  DOUBLE,
  MAX_DECIMAL_PRECISION,
  REAL,
  type SqlType,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asBigInt, asNumber, bigintScalar } from '../../codegen/values/scalar.ts';
import type { Expr } from '../../plan/expr.ts';
import type { CallSite, Operand } from '../definition.ts';
import { decoded, encoded } from '../emitters.ts';
import { type Implementation, overloaded, type Parameter } from '../overloads.ts';
import { cappedDecimal } from '../type-rules.ts';

function templateOf({ code, args: [, format] }: CallSite): Code {
  const template = js`${rt.parseNumberTemplate}(${decoded(format)})`;
  return format.constant ? code.once('template', template) : template;
}

function writing(type: Parameter, write: (template: Code, value: Operand) => Code): Implementation {
  return {
    takes: [type, VARCHAR],
    gives: VARCHAR,
    raises: true,
    emit: (site) => encoded(site.code, write(templateOf(site), site.args[0])),
  };
}

function writingFloat(type: SqlType, significant: number): Implementation {
  return writing(
    type,
    (template, x) => js`${rt.floatToChar}(${template}, ${asNumber(x)}, ${significant})`,
  );
}

const numberToChar = overloaded(
  {
    name: 'number_to_char',
    aliases: ['to_char'],
    usage: 'to_char(number, format)',
    summary:
      "The number in one of PostgreSQL's formats, such as `'FM9,990.00'`: `9 0 . , D G S MI PL SG PR L V TH RN EEEE FM`.",
  },
  [
    writing(
      'exact',
      (template, x) => js`${rt.exactToChar}(${template}, ${asBigInt(x)}, ${x.type.scale})`,
    ),
    writingFloat(REAL, 6),
    writingFloat(DOUBLE, 15),
  ],
);

/** A decimal with the format's places. A type cannot depend on a row or a parameter's value. */
function typeRead(format: Expr): SqlType {
  const refuse = (what: string) =>
    new ShoalError('featureNotSupported', `to_number with ${what} is not supported`);
  if (format.kind !== 'literal' || format.parameter !== undefined)
    throw refuse('a format that is not written in the query');
  const { patterns, whole, fraction } = parseNumberTemplate(String(format.value ?? ''));
  const unread = ['RN', 'EEEE', 'V'].find((pattern) => patterns.has(pattern));
  if (unread) throw refuse(unread);
  if (fraction > MAX_DECIMAL_PRECISION)
    throw refuse(`more than ${MAX_DECIMAL_PRECISION} decimal places`);
  return cappedDecimal(whole, fraction);
}

const toNumber = overloaded(
  {
    name: 'to_number',
    usage: 'to_number(text, format)',
    summary: "The reverse, as a DECIMAL with the format's places.",
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: cappedDecimal(MAX_DECIMAL_PRECISION, 0),
      raises: true,
      bind: (args, call) => ({ ...call(args), type: typeRead(args[1]) }),
      emit: (site) =>
        bigintScalar(js`${rt.charToNumber}(${templateOf(site)}, ${decoded(site.args[0])})`),
    },
  ],
);

export const NUMBER_FORMATS = [numberToChar, toNumber];
