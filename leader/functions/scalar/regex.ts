import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { similarToRegex } from '../../../shared/runtime/scalar/regex-syntax.ts';
import { BOOLEAN, INTEGER, TEXT_LIST, VARCHAR } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import { asNumber, numberScalar } from '../../codegen/values/scalar.ts';
import { literal, not } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { CallSite, ScalarFunction } from '../definition.ts';
import { builtText, bytesDatum, decoded, encoded, textWhen, truthScalar } from '../emitters.ts';
import { builtNested } from '../nested-emitters.ts';
import { boundCall, overloaded } from '../overloads.ts';
import { COUNT_RANGE } from '../ranges.ts';
import { NO_FLAGS, regexOverload } from './regex-calls.ts';

const [ZERO, ONE] = [0n, 1n].map((n) => literal(n, INTEGER));
/** `(text, pattern, flags)` */
const PLAIN = { takes: [VARCHAR, VARCHAR, VARCHAR], defaults: [NO_FLAGS], flagsAt: 2 };

const occurs = {
  ...PLAIN,
  gives: BOOLEAN,
  emit: (_: CallSite, regex: Code, text: Code) => truthScalar(js`${regex}.occursIn(${text})`),
};

const regexpLike = overloaded(
  {
    name: 'regexp_like',
    aliases: ['~'],
    usage: 'text ~ pattern, regexp_like(text, pattern, flags)',
    summary:
      "Whether the pattern matches anywhere, in linear time. The syntax and flags are PostgreSQL's, without back-references and look-around, up to 10,000 characters.",
  },
  [regexOverload(occurs)],
);

function operator(name: string, summary: string, build: (args: readonly Expr[]) => Expr) {
  return overloaded({ name, usage: `text ${name} pattern`, summary }, [
    { takes: [VARCHAR, VARCHAR], rewrite: build },
  ]);
}

const inAnyCase = (args: readonly Expr[]) =>
  boundCall(regexpLike, [...args, literal('i', VARCHAR)]);

export const SIMILAR_PATTERN = overloaded(
  {
    name: 'similar_pattern',
    usage: 'similar_pattern(pattern, escape)',
    summary: 'The regular expression for a SIMILAR TO pattern.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      defaults: [literal('\\', VARCHAR)],
      gives: VARCHAR,
      raises: true,
      bind(args, call) {
        const [pattern, mark] = args.map((arg) =>
          arg.kind === 'literal' && arg.parameter === undefined ? arg.value : null,
        );
        const isWritten = typeof pattern === 'string' && typeof mark === 'string';
        return isWritten ? literal(similarToRegex(pattern, mark), VARCHAR) : call(args);
      },
      emit: ({ code, args }) => encoded(code, js`${rt.similarToRegex}(${list(args.map(decoded))})`),
    },
  ],
);

const similar = ([text, ...pattern]: readonly Expr[]) =>
  boundCall(regexpLike, [text, boundCall(SIMILAR_PATTERN, pattern)]);

const similarTo = overloaded(
  {
    name: 'similar_to',
    usage: 'text SIMILAR TO pattern ESCAPE character',
    summary:
      'Like LIKE, with the alternatives, repeats, groups and brackets of a regular expression.',
  },
  [
    { takes: [VARCHAR, VARCHAR], rewrite: similar },
    { takes: [VARCHAR, VARCHAR, VARCHAR], rewrite: similar },
  ],
);

const regexpCount = overloaded(
  {
    name: 'regexp_count',
    usage: 'regexp_count(text, pattern, start, flags)',
    summary: 'How many matches there are, from the character `start`.',
  },
  [
    regexOverload({
      takes: [VARCHAR, VARCHAR, 'whole', VARCHAR],
      defaults: [ONE, NO_FLAGS],
      flagsAt: 3,
      gives: INTEGER,
      range: () => COUNT_RANGE,
      emit: ({ args }, regex, text) =>
        numberScalar(js`${regex}.count(${text}, ${asNumber(args[2])})`),
    }),
  ],
);

const regexpInstr = overloaded(
  {
    name: 'regexp_instr',
    usage: 'regexp_instr(text, pattern, start, n, after, flags, group)',
    summary:
      'The position of match `n`, or of its `group`; if `after` is 1, of what follows it. 0 if there is none.',
  },
  [
    regexOverload({
      takes: [VARCHAR, VARCHAR, 'whole', 'whole', 'whole', VARCHAR, 'whole'],
      defaults: [ONE, ONE, ZERO, NO_FLAGS, ZERO],
      flagsAt: 5,
      gives: INTEGER,
      range: () => COUNT_RANGE,
      emit: ({ args: [, , from, nth, side, , group] }, regex, text) =>
        numberScalar(
          js`${regex}.position(${text}, ${list([from, nth, side, group].map(asNumber))})`,
        ),
    }),
  ],
);

const regexpSubstr = overloaded(
  {
    name: 'regexp_substr',
    usage: 'regexp_substr(text, pattern, start, n, flags, group)',
    summary:
      'Match `n`, or its `group`; NULL if there is none. The flag `e` asks for the first group.',
    givesNull: true,
  },
  [
    regexOverload({
      takes: [VARCHAR, VARCHAR, 'whole', 'whole', VARCHAR, 'whole'],
      defaults: [ONE, ONE, NO_FLAGS, ZERO],
      flagsAt: 4,
      gives: VARCHAR,
      emit({ code, args: [, , from, nth, , written] }, regex, text) {
        const group = code.constant('group', js`${regex}.groupFor(${asNumber(written)})`);
        const found = js`${regex}.find(${text}, ${asNumber(from)}, ${asNumber(nth)})`;
        return textWhen(code, js`${found} && ${regex}.has(${group})`, () =>
          builtText(code, (out) => code.run(js`${regex}.appendGroup(${out}, ${group})`)),
        );
      },
    }),
  ],
);

export const SUBSTRING_MATCHING: ScalarFunction = {
  name: 'substring_matching',
  usage: 'substring(text FROM pattern)',
  summary:
    'The first group of the first match, or all of it if there are no groups; NULL if there is none.',
  canFail: true,
  bind: (args) =>
    args.length === 2 ? regexpSubstr.bind([...args, ONE, ONE, literal('e', VARCHAR)]) : undefined,
};

function emitReplace({ code, args }: CallSite, regex: Code, text: Code, from: Code, nth: Code) {
  return builtText(code, (out) =>
    code.run(js`${regex}.appendReplaced(${out}, ${text}, ${bytesDatum(args[2])}, ${from}, ${nth})`),
  );
}

const regexpReplace: ScalarFunction = overloaded(
  {
    name: 'regexp_replace',
    usage:
      'regexp_replace(text, pattern, new, flags), regexp_replace(text, pattern, new, start, n, flags)',
    summary:
      'Replaces the first match, or match `n`; all of them with the flag `g`, an `n` of 0, or no `new`. In `new`, `\\1` is a group and `\\&` the match.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      rewrite: (args) => boundCall(regexpReplace, [...args, literal('', VARCHAR), ONE, ZERO]),
    },
    regexOverload({
      takes: [VARCHAR, VARCHAR, VARCHAR, VARCHAR],
      defaults: [NO_FLAGS],
      flagsAt: 3,
      takesGlobal: true,
      gives: VARCHAR,
      emit: (site, regex, text) =>
        emitReplace(site, regex, text, js`1`, js`${regex}.isGlobal ? 0 : 1`),
    }),
    // Only Redshift has this form, and it replaces every match.
    {
      takes: [VARCHAR, VARCHAR, VARCHAR, 'whole', VARCHAR],
      rewrite: (args) => boundCall(regexpReplace, args.toSpliced(4, 0, ZERO)),
    },
    regexOverload({
      takes: [VARCHAR, VARCHAR, VARCHAR, 'whole', 'whole', VARCHAR],
      defaults: [ONE, ONE, NO_FLAGS],
      flagsAt: 5,
      takesGlobal: true,
      gives: VARCHAR,
      emit: (site, regex, text) =>
        emitReplace(site, regex, text, asNumber(site.args[3]), asNumber(site.args[4])),
    }),
  ],
);

const regexpMatch = overloaded(
  {
    name: 'regexp_match',
    usage: 'regexp_match(text, pattern, flags)',
    summary:
      'The groups of the first match as a list, or all of it if there are no groups; NULL if there is none.',
    givesNull: true,
  },
  [
    regexOverload({
      ...PLAIN,
      gives: TEXT_LIST,
      emit: ({ code }, regex, text) =>
        textWhen(code, js`${regex}.find(${text})`, () =>
          builtNested(code, (out) => code.run(js`${regex}.writeGroups(${out})`)),
        ),
    }),
  ],
);

const regexpSplit = overloaded(
  {
    name: 'regexp_split_to_array',
    usage: 'regexp_split_to_array(text, pattern, flags)',
    summary: 'The pieces between matches, as a list.',
  },
  [
    regexOverload({
      ...PLAIN,
      gives: TEXT_LIST,
      emit: ({ code }, regex, text) =>
        builtNested(code, (out) => code.run(js`${regex}.writePieces(${out}, ${text})`)),
    }),
  ],
);

const anyMatch = regexOverload({ ...occurs, dialect: 'duckdb' });

const regexpMatches = overloaded(
  {
    name: 'regexp_matches',
    usage: 'regexp_matches(text, pattern, flags)',
    summary:
      "Whether the pattern matches anywhere. This and the next three take RE2's syntax and DuckDB's flags.",
  },
  [
    {
      ...anyMatch,
      bind(args, call) {
        const flags = args[2];
        if (flags.kind === 'literal' && String(flags.value).includes('g')) {
          const message = 'regexp_matches that gives a row for each match is not supported';
          throw new ShoalError('featureNotSupported', message, {
            hint: 'Unnest the list that regexp_extract_all gives.',
          });
        }
        return anyMatch.bind?.(args, call) ?? call(args);
      },
    },
  ],
);

const regexpFullMatch = overloaded(
  {
    name: 'regexp_full_match',
    usage: 'regexp_full_match(text, pattern, flags)',
    summary: 'Whether it matches all the text.',
  },
  [
    regexOverload({
      ...PLAIN,
      dialect: 'duckdb',
      gives: BOOLEAN,
      emit: (_, regex, text) => truthScalar(js`${regex}.matchesAll(${text})`),
    }),
  ],
);

const EXTRACTING = {
  takes: [VARCHAR, VARCHAR, 'whole', VARCHAR],
  defaults: [ZERO, NO_FLAGS],
  flagsAt: 3,
  dialect: 'duckdb',
} as const;

const regexpExtract = overloaded(
  {
    name: 'regexp_extract',
    usage: 'regexp_extract(text, pattern, group, flags)',
    summary: 'The first match, or its `group`; empty if there is none.',
  },
  [
    regexOverload({
      ...EXTRACTING,
      gives: VARCHAR,
      emit: ({ code, args }, regex, text) =>
        builtText(code, (out) =>
          code.when(js`${regex}.find(${text})`, () =>
            code.run(js`${regex}.appendGroup(${out}, ${asNumber(args[2])})`),
          ),
        ),
    }),
  ],
);

const regexpExtractAll = overloaded(
  {
    name: 'regexp_extract_all',
    usage: 'regexp_extract_all(text, pattern, group, flags)',
    summary: 'The same for every match, as a list.',
  },
  [
    regexOverload({
      ...EXTRACTING,
      gives: TEXT_LIST,
      emit: ({ code, args }, regex, text) =>
        builtNested(code, (out) =>
          code.run(
            js`${regex}.writeMatches(${out}, ${text}, ${regex}.checkGroup(${asNumber(args[2])}))`,
          ),
        ),
    }),
  ],
);

export const REGEXES = [
  regexpLike,
  operator('~*', 'The same, whatever the case of the letters.', inAnyCase),
  operator('!~', 'Whether it matches nowhere.', (args) => not(boundCall(regexpLike, args))),
  operator('!~*', 'The same, whatever the case of the letters.', (args) => not(inAnyCase(args))),
  similarTo,
  regexpCount,
  regexpInstr,
  regexpSubstr,
  SUBSTRING_MATCHING,
  regexpReplace,
  regexpMatch,
  regexpSplit,
  regexpMatches,
  regexpFullMatch,
  regexpExtract,
  regexpExtractAll,
];
