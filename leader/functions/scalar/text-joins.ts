// Functions that put values of any type into text.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BLOB, VARCHAR } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import type { Scalar } from '../../codegen/values/scalar.ts';
import { validBit, whenValid } from '../../codegen/values/value.ts';
import { coalesce, literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo, isUntyped } from '../coerce.ts';
import type { CallSite, ScalarFunction } from '../definition.ts';
import { builtText, decoded, encoded, spread, textWhen } from '../emitters.ts';
import { concatenateLists } from './lists.ts';

function emitJoined({ code, args }: CallSite): Scalar {
  return builtText(code, (buffer) => {
    for (const arg of args) code.run(js`${buffer}.append(${spread([arg])})`);
  });
}

// The limit on the size of text is a limit on resources, like memory: it does not count as failing.

export const concatenate: ScalarFunction = {
  name: '||',
  usage: 'a || b',
  summary:
    'Joins two blobs, two lists, or two other values as text. NULL if either is, unless they are lists.',
  canFail: false,
  bind(args) {
    const kinds = new Set(args.filter((arg) => !isUntyped(arg)).map((arg) => arg.type.kind));
    if (kinds.has('list')) return concatenateLists(args);
    const type = kinds.has('blob') && kinds.size === 1 ? BLOB : VARCHAR;
    return { kind: 'call', name: '||', args: args.map((arg) => castTo(arg, type)), type };
  },
  emit: emitJoined,
};

const concat: ScalarFunction = {
  name: 'concat',
  usage: 'concat(a, b, ...)',
  summary: 'Joins values as text, skipping NULLs.',
  canFail: false,
  bind(args) {
    if (args.length === 0) return undefined;
    const orEmpty = (text: Expr): Expr =>
      text.kind === 'literal' && text.value !== null ? text : coalesce(text, literal('', VARCHAR));
    const texts = args.map((arg) => orEmpty(castTo(arg, VARCHAR)));
    return { kind: 'call', name: 'concat', args: texts, type: VARCHAR };
  },
  emit: emitJoined,
};

function callOnTexts(name: string, args: readonly Expr[]): Expr {
  return { kind: 'call', name, args: args.map((arg) => castTo(arg, VARCHAR)), type: VARCHAR };
}

const concatWs: ScalarFunction = {
  name: 'concat_ws',
  usage: 'concat_ws(separator, a, b, ...)',
  summary: 'The same, with a separator between them. NULL if the separator is.',
  canFail: false,
  skipsNulls: true,
  givesNull: true,
  bind: (args) => (args.length > 1 ? callOnTexts('concat_ws', args) : undefined),
  emit: ({ code, args: [separator, ...values] }) =>
    textWhen(code, validBit(separator), () =>
      builtText(code, (out) => {
        const begun = code.variable('begun', false);
        for (const value of values) {
          whenValid(code, [value], () => {
            code.when(begun, () => code.run(js`${out}.append(${spread([separator])})`));
            code.run(js`${out}.append(${spread([value])})`);
            code.assign(begun, true);
          });
        }
      }),
    ),
};

/** DuckDB's kind of template would come back as it is, without its values. */
function refuseBraces([template, ...values]: readonly Expr[]): void {
  const text = template.kind === 'literal' ? template.value : undefined;
  if (values.length === 0 || typeof text !== 'string') return;
  if (text.includes('{') && !text.includes('%')) {
    throw new ShoalError('featureNotSupported', 'format with {} is not supported', {
      hint: 'Write %s for each value.',
    });
  }
}

const format: ScalarFunction = {
  name: 'format',
  usage: 'format(template, a, b, ...)',
  summary:
    'Puts a value for each `%s`, a quoted name for `%I` and a literal for `%L`. `%2$s` takes the second value; `%8s` and `%-8s` pad.',
  canFail: true,
  skipsNulls: true,
  givesNull: true,
  bind(args) {
    if (args.length === 0) return undefined;
    refuseBraces(args);
    return callOnTexts('format', args);
  },
  emit({ code, args: [template, ...values] }) {
    const texts = list(values.map((value) => js`${validBit(value)} ? ${decoded(value)} : null`));
    return textWhen(code, validBit(template), () =>
      builtText(code, (out) =>
        code.run(js`${rt.appendFormatted}(${out}, ${decoded(template)}, [${texts}])`),
      ),
    );
  },
};

function quoting(name: string, summary: string, routine: Code): ScalarFunction {
  return {
    name,
    usage: `${name}(x)`,
    summary,
    canFail: false,
    bind: (args) => (args.length === 1 ? callOnTexts(name, args) : undefined),
    emit: ({ code, args: [text] }) => encoded(code, js`${routine}(${decoded(text)})`),
  };
}

const quoteIdent = quoting(
  'quote_ident',
  'As a name in SQL: in double quotes, if it needs them.',
  rt.quoteIdentifier,
);
const quoteLiteral = quoting('quote_literal', 'As a string in SQL.', rt.quoteLiteral);

const quoteNullable: ScalarFunction = {
  name: 'quote_nullable',
  usage: 'quote_nullable(x)',
  summary: 'The same, but the text `NULL` for NULL.',
  canFail: false,
  bind(args) {
    const text = quoteLiteral.bind(args);
    return text && coalesce(text, literal('NULL', VARCHAR));
  },
};

export const TEXT_JOINS = [
  concatenate,
  concat,
  concatWs,
  format,
  quoteIdent,
  quoteLiteral,
  quoteNullable,
];
