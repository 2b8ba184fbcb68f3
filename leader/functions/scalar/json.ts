import {
  BIGINT,
  BOOLEAN,
  isInteger,
  type SqlType,
  TEXT_LIST,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import type { ValueClass } from '../../../shared/types/value-class.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import type { Kernel } from '../../codegen/fragments/module.ts';
import { asNumber, numberScalar, type Scalar } from '../../codegen/values/scalar.ts';
import { assignValue, declareValue } from '../../codegen/values/value.ts';
import { compare, literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { callOf, onlyIf } from '../build-call.ts';
import { castTo, coerceTo } from '../coerce.ts';
import type { Operand, ScalarFunction } from '../definition.ts';
import { builtText, bytesDatum, spread, truthScalar, wholeType } from '../emitters.ts';
import { builtNested } from '../nested-emitters.ts';
import type { Heading } from '../overloads.ts';
import { COUNT_RANGE } from '../ranges.ts';
import { listOf, singletonOf } from './constructors.ts';

const ROOT = literal('$', VARCHAR);

/** What is made of the value that a path finds. */
interface Reading {
  readonly type: SqlType;
  readonly class: ValueClass;
  /** Whether JSON's null gives NULL. */
  readonly dropsNull?: boolean;
  read(code: Kernel, cursor: Code): Scalar;
}

function asText(write: (out: Code, cursor: Code) => Code): Reading {
  return {
    type: VARCHAR,
    class: 'text',
    read: (code, cursor) => builtText(code, (out) => code.run(write(out, cursor))),
  };
}

const AS_JSON = asText((out, cursor) => js`${rt.appendJson}(${out}, ${cursor})`);
const AS_KIND = asText((out, cursor) => js`${out}.appendString(${cursor}.kind)`);
const AS_TEXT = {
  ...asText((out, cursor) => js`${rt.appendJsonText}(${out}, ${cursor})`),
  dropsNull: true,
};

const AS_LENGTH: Reading = {
  type: BIGINT,
  class: 'int53',
  read: (_, cursor) => numberScalar(js`${rt.jsonArrayLength}(${cursor})`),
};

const AS_KEYS: Reading = {
  type: TEXT_LIST,
  class: 'text',
  read: (code, cursor) =>
    builtNested(code, (out) => code.run(js`${rt.writeJsonKeys}(${out}, ${cursor})`)),
};

/** The path and any `null_if_invalid`, from the arguments after the JSON. Undefined if they do not fit. */
type Form = (args: readonly Expr[]) => readonly Expr[] | undefined;

const isText = ({ type }: Expr) => type.kind === 'varchar';

const noPath: Form = (args) => (args.length === 0 ? [ROOT] : undefined);

const onePath: Form = ([path, ...rest]) =>
  path && rest.length === 0 && (isText(path) || isInteger(path.type))
    ? [castTo(path, path.type)]
    : undefined;

const optionalPath: Form = (args) => noPath(args) ?? onePath(args);

const listPath: Form = (args) => (args.length === 1 ? [castTo(args[0], TEXT_LIST)] : undefined);

const keys: Form = (args) =>
  args.length > 0 ? [listOf(args.map((arg) => castTo(arg, VARCHAR)))] : undefined;

/** In Redshift a negative index finds nothing. */
const index: Form = (args) => {
  if (args.length !== 1) return undefined;
  const place = coerceTo(args[0], BIGINT);
  return [onlyIf(compare('>=', place, literal(0n, BIGINT)), place)];
};

/** Redshift's functions end with an optional `null_if_invalid`. */
function lenient(form: Form): Form {
  return (args) => {
    const last = args.at(-1);
    if (last?.type.kind !== 'boolean') return form(args);
    const [path] = form(args.slice(0, -1)) ?? [];
    return path && [path, last];
  };
}

function stepsOf(code: Kernel, path: Operand, ofText: Code): Code {
  const { kind } = path.type;
  const parse =
    kind === 'list' ? rt.jsonStepsOfList : kind === 'varchar' ? ofText : rt.jsonStepsOfIndex;
  const steps = js`${parse}(${spread([path])})`;
  return path.constant ? code.once('steps', steps) : steps;
}

function findValue(code: Kernel, json: Operand, steps: Code, nullIfInvalid: Code): Code {
  return code.constant('cursor', js`${rt.findJson}(${spread([json])}, ${steps}, ${nullIfInvalid})`);
}

function finding(
  heading: Heading,
  form: Form,
  reading: Reading,
  ofText = rt.jsonStepsOfPointer,
): ScalarFunction {
  return {
    ...heading,
    canFail: true,
    givesNull: true,
    bind([json, ...rest]) {
      const others = json && isText(json) ? form(rest) : undefined;
      return others && callOf(heading, [castTo(json, VARCHAR), ...others], reading.type);
    },
    range: () => COUNT_RANGE,
    emit({ code, args: [json, path, nullIfInvalid] }) {
      const isLenient = nullIfInvalid ? asNumber(nullIfInvalid) : js`0`;
      const cursor = findValue(code, json, stepsOf(code, path, ofText), isLenient);
      const result = declareValue(code, { class: reading.class, nullable: true });
      const isFound = reading.dropsNull ? js`${cursor} && ${cursor}.kind !== "null"` : cursor;
      code.when(isFound, () => assignValue(code, result, reading.read(code, cursor)));
      return result;
    },
  };
}

function checking(heading: Heading, passes: (cursor: Code) => Code): ScalarFunction {
  return {
    ...heading,
    // Past the limit of nesting.
    canFail: true,
    bind: (args) =>
      args.length === 1 && isText(args[0])
        ? callOf(heading, [castTo(args[0], VARCHAR)], BOOLEAN)
        : undefined,
    emit: ({ code, args: [json] }) =>
      truthScalar(passes(findValue(code, json, code.once('steps', js`[]`), js`1`))),
  };
}

export const TO_JSON: ScalarFunction = {
  name: 'to_json',
  aliases: ['to_jsonb', 'array_to_json', 'row_to_json'],
  usage: 'to_json(x)',
  summary: 'Any value as JSON: a list is an array, a struct or map an object, and text a string.',
  canFail: true,
  // In a list, a value of any type has one encoding and its whole type at hand.
  bind: (args) => (args.length === 1 ? callOf(TO_JSON, args.map(singletonOf), VARCHAR) : undefined),
  emit({ code, args: [list] }) {
    const json = js`${rt.jsonOf}(${bytesDatum(list)}, ${wholeType(code, list.type)})`;
    return builtText(code, (out) => code.run(js`${out}.appendString(${json}.slice(1, -1))`));
  },
};

const JSON_PARSE = finding(
  {
    name: 'json_parse',
    aliases: ['json'],
    usage: 'json_parse(text), json(text)',
    summary: 'The text without white space. An error if it is not JSON.',
  },
  noPath,
  AS_JSON,
);

const JSON_SERIALIZE: ScalarFunction = {
  name: 'json_serialize',
  usage: 'json_serialize(x)',
  summary: '`json_parse` of text, and `to_json` of anything else.',
  canFail: true,
  bind: (args) => JSON_PARSE.bind(args) ?? TO_JSON.bind(args),
};

export const JSON_FUNCTIONS = [
  finding(
    {
      name: '->',
      usage: "json -> 'key', json -> index, json -> '$.a[0]'",
      summary: 'A member, or an element counted from 0 or back from -1, as JSON. NULL if absent.',
    },
    onePath,
    AS_JSON,
    rt.jsonStepsOfText,
  ),
  finding(
    {
      name: '->>',
      usage: "json ->> 'key', json ->> index, json ->> '$.a[0]'",
      summary: "The same as text: a string loses its quotes, and JSON's null is NULL.",
    },
    onePath,
    AS_TEXT,
    rt.jsonStepsOfText,
  ),
  finding(
    {
      name: '#>',
      usage: "json #> '{a,0}'",
      summary: 'Follows a list of keys and indexes, to JSON.',
    },
    listPath,
    AS_JSON,
  ),
  finding(
    { name: '#>>', usage: "json #>> '{a,0}'", summary: 'The same, to text.' },
    listPath,
    AS_TEXT,
  ),
  finding(
    {
      name: 'json_extract',
      usage: 'json_extract(json, path)',
      summary: 'Like `->`. The path may also be a pointer, such as `/a/0`.',
    },
    onePath,
    AS_JSON,
  ),
  finding(
    {
      name: 'json_extract_string',
      usage: 'json_extract_string(json, path)',
      summary: 'The same, to text.',
    },
    onePath,
    AS_TEXT,
  ),
  finding(
    {
      name: 'json_extract_path',
      aliases: ['jsonb_extract_path'],
      usage: 'json_extract_path(json, key, ...)',
      summary: 'Follows keys and indexes, to JSON.',
    },
    keys,
    AS_JSON,
  ),
  finding(
    {
      name: 'json_extract_path_text',
      aliases: ['jsonb_extract_path_text'],
      usage: 'json_extract_path_text(json, key, ...[, null_if_invalid])',
      summary: 'The same, to text. With a last argument of true, invalid JSON gives NULL.',
    },
    lenient(keys),
    AS_TEXT,
  ),
  finding(
    {
      name: 'json_extract_array_element_text',
      usage: 'json_extract_array_element_text(json, index[, null_if_invalid])',
      summary: 'An element, counted from 0, as text.',
    },
    lenient(index),
    AS_TEXT,
  ),
  finding(
    {
      name: 'json_array_length',
      aliases: ['jsonb_array_length'],
      usage: 'json_array_length(json[, path][, null_if_invalid])',
      summary: 'The number of elements. An error if it is no array.',
    },
    lenient(optionalPath),
    AS_LENGTH,
  ),
  finding(
    {
      name: 'json_typeof',
      aliases: ['jsonb_typeof'],
      usage: 'json_typeof(json[, path])',
      summary: '`object`, `array`, `string`, `number`, `boolean` or `null`.',
    },
    optionalPath,
    AS_KIND,
  ),
  finding(
    {
      name: 'json_keys',
      usage: 'json_keys(json[, path])',
      summary: "The list of an object's keys.",
    },
    optionalPath,
    AS_KEYS,
  ),
  checking(
    {
      name: 'json_valid',
      aliases: ['can_json_parse'],
      usage: 'json_valid(text), can_json_parse(text)',
      summary: 'Whether it is one JSON value.',
    },
    (cursor) => cursor,
  ),
  checking(
    {
      name: 'is_valid_json',
      usage: 'is_valid_json(text)',
      summary: 'Whether it is JSON, but no array.',
    },
    (cursor) => js`${cursor} && ${cursor}.kind !== "array"`,
  ),
  checking(
    {
      name: 'is_valid_json_array',
      usage: 'is_valid_json_array(text)',
      summary: 'Whether it is a JSON array.',
    },
    (cursor) => js`${cursor}?.kind === "array"`,
  ),
  JSON_PARSE,
  JSON_SERIALIZE,
  TO_JSON,
];
