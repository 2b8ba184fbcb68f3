// Functions on seeded arguments, against PostgreSQL 15: the same value, or the same SQLSTATE.

import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { beforeAll, expect, test } from 'vitest';
import { canFail } from '../../leader/functions/properties.ts';
import { literal } from '../../leader/plan/build-expr.ts';
import * as types from '../../shared/types/sql-type.ts';
import { call, outcome, typed, unknown } from '../unit/functions/evaluate.ts';
import * as some from '../unit/functions/values.ts';

const SAMPLES = 100;

const oneOf = (type, ...texts) => fc.constantFrom(...texts).map((text) => ({ text, type }));
const words = (...texts) => oneOf(types.VARCHAR, ...texts);
const ints = (...numbers) => oneOf(types.INTEGER, ...numbers.map(String));
const where = (values, holds) => values.filter(({ text }) => holds(Number(text)));

const { text, shortText, small, integer, orNull } = some;
const prose = some.textOf('aabB 1_,.é\u{1F600}Ж\n\\\'"', 10);
const wideInteger = integer.filter(({ type }) => type !== types.SMALLINT);
// PostgreSQL makes an error of underflow.
const float = where(some.double, (x) => x === 0 || !(Math.abs(x) < 1e-100));
const unit = oneOf(types.DOUBLE, '-1', '-0.5', '0', '0.25', '1', '1.5', '8', '1000', 'NaN');
const price = some.decimal.filter(({ type }) => type.precision <= 19);
const blob = text.map((value) => ({ ...value, type: types.BLOB }));

const pattern = words(
  ...String.raw`a a* a+ a+? a|ab (a)(b)? (a|b)+ ^a a$ ^ $ . .* b*? [^a] []a] [^-a]+ [a-b]{2} \w+ \W [\W_]+
    \d \s+ \S+ [[:alpha:]]+ [[:upper:]] é \u00e9 \. \B (?i)b (?:a)(.) (.)\s(.) () \Aa b\Z`.split(
    /\s+/,
  ),
  '',
  'a b # note',
);
const flags = words('', '', '', 'i', 'n', 'ic', 'x', 'q', 'p', 'w', 'z');
const fresh = words('', 'é', '<\\1>', '\\&\\&', '\\2\\\\', '\\x', '\\');
const from = ints(0, 1, 1, 1, 2, 3, 11);
const nth = ints(0, 1, 1, 1, 2, 3);
const ascii = some.textOf('aab _,', 8);
const wordPattern = words('\\ya', 'a\\Y', '\\ma\\w*', '\\m(a|ab)\\M');
const similar = words(
  ...'% a% _ (a|b)+% %[a-b] a{2}% %.% %\\_% %#_% [%_]% %$ a*b? [[:alpha:]]% ('.split(' '),
);

const numberFormat = words(
  ...`999 0999 9099 990.99 999.99 999.90 9.999 .99 999. 9,999.99 999G999G999D99 0,000 FM999 FM999.99
    FM990.00 FM9,999,990.09 FM0999.990 FM999. S999 999S S990.9 999.99S FMS999.9 FM999.99S 999MI MI999 FM999MI
    PL999 999PL SG999 9SG99 999PR 999.99PR FM999.9PR L999 $9,999.00 999th FM999TH 99V99 RN FMrn 9.99EEEE
    9EEEE "a9"999"%" 99999999999999999999.999999 9.9.9 S9MI 9PR9`.split(/\s+/),
);
const AMOUNTS =
  '0 1 -1 2 11 23 0.5 -0.5 0.125 0.001 -0.001 12.5 -12.345 485 999.996 1234.5 -1234567.891'.split(
    ' ',
  );
const amount = fc.oneof(
  oneOf(types.decimal(12, 3), ...AMOUNTS),
  oneOf(types.DOUBLE, ...AMOUNTS),
  oneOf(types.REAL, ...AMOUNTS),
  ints(0, 3, -12, 111, 1994, 4000, 1234567),
);
const numeral = words(
  '12',
  '-12',
  '12-',
  '+1.5',
  ' 12.345',
  '1,234.50',
  '$1,234.56',
  '<12>',
  '12,454.8-',
  '1234567',
  '.5',
  'x',
  '3rd',
  '1 2',
);
const readFormat = words(
  ...'999 9999999 999.99 9,999.99 99G999D9S S999.9 999MI MI999 SG99 999PR L9,999.99 $9,999.99 FM9,999.9 9th'.split(
    ' ',
  ),
);

const operator = (name) => (a, b) => (b ? `${a} ${name} ${b}` : `${name} ${a}`);

/** A function, its arguments, and PostgreSQL's spelling if it is not a plain call. */
const CALLS = [
  ...'cbrt ln log log10 degrees radians atan sinh cosh tanh asinh'
    .split(' ')
    .map((name) => [name, [float]]),
  ...'sin cos tan cot asin acos acosh atanh'.split(' ').map((name) => [
    name,
    [
      fc.oneof(
        unit,
        where(float, (x) => !(Math.abs(x) < 1e300)),
      ),
    ],
  ]),
  ['atan2', [unit, unit]],
  ['log', [unit, unit], (a, b) => `log(${a}::numeric, ${b}::numeric)::float8`],
  ['div', [price, fc.oneof(price, small)]],
  ['gcd', [wideInteger, wideInteger]],
  ['lcm', [wideInteger, fc.oneof(wideInteger, small)]],
  ['factorial', [ints(-1, 0, 1, 18, 19, 20, 21, 33)]],
  ['width_bucket', [unit, unit, unit, small]],
  [
    'width_bucket',
    [
      oneOf(types.decimal(4, 2), '0.29', '0.57', '0.58', '1', '-1'),
      ints(0, 1),
      ints(0, 1),
      ints(100),
    ],
  ],
  ...['&', '|', '#'].map((name) => [name, [integer, integer], operator(name)]),
  ...['<<', '>>'].map((name) => [
    name,
    [integer, ints(-1, 0, 1, 15, 31, 32, 33, 63, 64)],
    operator(name),
  ]),
  ['~', [integer], operator('~')],
  ['to_hex', [wideInteger]],
  ...'initcap reverse ascii bit_length md5 quote_ident quote_literal quote_nullable'
    .split(' ')
    .map((name) => [name, [orNull(fc.oneof(prose, ascii, words('select', 'left', 'name')))]]),
  ['chr', [ints(-1, 65, 233, 0x20ac, 0x1f600)]],
  ['lpad', [text, small, orNull(shortText)]],
  ['rpad', [text, small, shortText]],
  ['lpad', [text, small]],
  ['translate', [text, text, shortText]],
  ['overlay', [text, shortText, small]],
  ['overlay', [text, shortText, small, small]],
  ['split_part', [text, shortText, ints(-3, -2, -1, 0, 1, 2, 3)]],
  ['string_to_array', [orNull(text), orNull(shortText)]],
  ['string_to_array', [text, orNull(shortText), orNull(shortText)]],
  ['concat_ws', [orNull(shortText), orNull(text), orNull(integer), orNull(text)]],
  [
    'format',
    [
      orNull(
        words(
          '%s-%s',
          '%I %L',
          '%2$s %1$s %%',
          '%2$s %s',
          '[%6s|%-4s]',
          '%2$*1$s',
          '%*s',
          '%d',
          '%',
          '%0$s',
          'é',
        ),
      ),
      orNull(small),
      orNull(prose),
    ],
  ],
  [
    'encode',
    [
      fc.oneof(
        blob,
        blob.map((v) => ({ ...v, text: `\\${v.text}`.repeat(19) })),
      ),
      words('hex', 'BASE64', 'escape', 'utf8'),
    ],
  ],
  [
    'decode',
    [words('', '6162', '61 62', '616', 'YQ==', 'YWJj', 'Y!==', 'é'), words('hex', 'base64')],
  ],
  ['decode', [words('aé', 'a\\\\b', '\\001\\377'), words('escape')]],
  ...['sha224', 'sha256', 'sha384', 'sha512'].map((name) => [name, [blob]]),
  ...['~', '~*', '!~', '!~*'].map((name) => [name, [orNull(prose), pattern], operator(name)]),
  ['regexp_like', [prose, words('(', '[a', 'a**', '\\q', 'a{2,1}', '\\')]],
  ['regexp_count', [ascii, wordPattern]],
  ['regexp_like', [prose, pattern, flags]],
  ['regexp_count', [prose, pattern, from, flags]],
  ['regexp_instr', [prose, pattern]],
  ['regexp_instr', [prose, pattern, from, nth, ints(0, 0, 1, 1, 2), words('', 'i'), ints(0, 1, 2)]],
  ['regexp_substr', [prose, pattern, from, nth, words('', 'i'), ints(0, 1, 2)]],
  ['substring', [prose, pattern]],
  ['regexp_replace', [prose, pattern, fresh]],
  ['regexp_replace', [prose, pattern, fresh, words('g', 'gi', 'gn')]],
  ['regexp_replace', [prose, pattern, fresh, from]],
  ['regexp_replace', [prose, pattern, fresh, from, nth, words('', 'g')]],
  ['regexp_match', [prose, pattern, words('', 'i', 'g')]],
  ['regexp_split_to_array', [prose, pattern]],
  ['similar_to', [prose, similar], operator('SIMILAR TO')],
  [
    'similar_to',
    [prose, similar, words('#', '', 'ab')],
    (a, b, c) => `${a} SIMILAR TO ${b} ESCAPE ${c}`,
  ],
  ['to_char', [amount, numberFormat], undefined, 10],
  [
    'to_char',
    [fc.oneof(integer, some.decimal), words('FM99999999999999999999', '9,999.99', '9.999EEEE')],
  ],
  [
    'to_char',
    [
      oneOf(types.DOUBLE, 'NaN', 'Infinity', '-Infinity', '1e22', '-0', '1.25', '1.75'),
      words('999', '9.99', '9999.9', '9.9EEEE', 'FM99999999999999999999999'),
    ],
  ],
  ['to_number', [numeral, readFormat], undefined, 2],
].map(([name, generators, spell = (...args) => `"${name}"(${args})`, weight = 1]) => ({
  name,
  cases: fc
    .sample(fc.tuple(...generators), { seed: 20_240_229, numRuns: SAMPLES * weight })
    .map((args) => ({ args, sql: spell(...args.map(sqlOf)) })),
}));

function quote(value) {
  return value === null ? 'NULL' : `'${value.replaceAll("'", "''")}'`;
}

function sqlOf({ text, type }) {
  if (type === types.BLOB) return `convert_to(${quote(text)}, 'UTF8')`;
  const name = { varchar: 'text', double: 'float8' }[type.kind] ?? types.typeName(type);
  return `CAST(${quote(text)} AS ${name})`;
}

const ATTEMPT = `
  CREATE FUNCTION attempt(expression text) RETURNS json LANGUAGE plpgsql AS $$
  DECLARE result json;
  BEGIN
    EXECUTE format('SELECT to_json(%s)', expression) INTO result;
    RETURN CASE WHEN json_typeof(result) = 'array' THEN result ELSE to_json(result #>> '{}') END;
  EXCEPTION WHEN OTHERS THEN RETURN to_json('error ' || SQLSTATE);
  END $$;`;

let answers = {};

beforeAll(() => {
  const all = [...new Set(CALLS.flatMap(({ cases }) => cases.map(({ sql }) => sql)))];
  const query = `SELECT json_object_agg(e, attempt(e)) FROM json_array_elements_text(${quote(JSON.stringify(all))}) e`;
  const server = ['-t', '-v', '15', '-c', '--locale=C.UTF-8'];
  const output = execFileSync('pg_virtualenv', [...server, 'psql', '-qAtX'], {
    // Under root the server runs as another user, who cannot enter the tests' own folder.
    env: { ...process.env, TMPDIR: '/tmp' },
    input: ATTEMPT + query,
    encoding: 'utf8',
    maxBuffer: 2 ** 28,
  });
  answers = JSON.parse(output.slice(output.indexOf('{'), output.lastIndexOf('}') + 1));
});

function operand({ text, type }) {
  return type === types.BLOB ? literal(new TextEncoder().encode(text), type) : typed(text, type);
}

/** A result in the form that `attempt` gives it. */
function shown(build) {
  const result = outcome(build);
  if (result === null || result.startsWith('error')) return result;
  const { type } = build();
  if (type.kind === 'blob') return `\\x${outcome(() => call('encode', build(), 'hex'))}`;
  if (type.kind !== 'list') return result;
  const length = Number(outcome(() => call('length', build())));
  return Array.from({ length }, (_, at) => outcome(() => call('[]', build(), at + 1)));
}

function agrees(ours, theirs, name, build) {
  if (JSON.stringify(ours) === JSON.stringify(theirs)) return true;
  if ([ours, theirs].some((value) => typeof value !== 'string' || value.startsWith('error')))
    return false;
  // The decimal from to_number has a fixed scale.
  const isApproximate = types.isFloat(build().type) || name === 'to_number';
  return isApproximate && Math.abs(ours - theirs) <= Math.abs(theirs) * 1e-15;
}

test.each(CALLS)('$name', ({ name, cases }) => {
  const differences = new Set();
  for (const { args, sql } of cases) {
    const operands = args.map(operand);
    const known = () => call(name, ...operands);
    // The format of to_number decides its type, so it stays a literal.
    const hidden = () =>
      call(
        name,
        ...operands.map((arg, at) => (name === 'to_number' && at === 1 ? arg : unknown(arg))),
      );
    for (const build of [known, hidden]) {
      const ours = shown(build);
      if (!agrees(ours, answers[sql], name, build)) {
        differences.add(`${sql}: ${JSON.stringify(ours)}, not ${JSON.stringify(answers[sql])}`);
      }
      const isRefused = outcome(build, () => null) !== null;
      if (String(ours).startsWith('error') && !isRefused) expect(canFail(build()), sql).toBe(true);
    }
  }
  expect([...differences].join('\n')).toBe('');
});
