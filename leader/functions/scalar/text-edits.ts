// Functions that make new text from old.

import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import { literal } from '../../plan/build-expr.ts';
import { appending, builtText, spread } from '../emitters.ts';
import { type Heading, overloaded } from '../overloads.ts';

/** Padding to this many characters stays far within the limit on the size of text. */
const SAFE_PADDING = 1_000_000;

const lower = overloaded(
  {
    name: 'lower',
    aliases: ['lcase'],
    usage: 'lower(text), lcase(text)',
    summary: 'In lower case.',
  },
  [{ takes: [VARCHAR], gives: VARCHAR, emit: appending(rt.appendLower) }],
);

const upper = overloaded(
  {
    name: 'upper',
    aliases: ['ucase'],
    usage: 'upper(text), ucase(text)',
    summary: 'In upper case.',
  },
  [{ takes: [VARCHAR], gives: VARCHAR, emit: appending(rt.appendUpper) }],
);

const initcap = overloaded(
  {
    name: 'initcap',
    usage: 'initcap(text)',
    summary: 'Each run of letters and digits starts in upper case, and goes on in lower.',
  },
  [{ takes: [VARCHAR], gives: VARCHAR, emit: appending(rt.appendCapitalized) }],
);

const reverse = overloaded(
  { name: 'reverse', usage: 'reverse(text)', summary: 'The characters from last to first.' },
  [{ takes: [VARCHAR], gives: VARCHAR, emit: appending(rt.appendReversed) }],
);

const replace = overloaded(
  { name: 'replace', usage: 'replace(text, old, new)', summary: 'Replaces every `old`.' },
  [{ takes: [VARCHAR, VARCHAR, VARCHAR], gives: VARCHAR, emit: appending(rt.appendReplaced) }],
);

const translate = overloaded(
  {
    name: 'translate',
    usage: 'translate(text, old, new)',
    summary: 'Replaces each character of `old` by the one at its place in `new`, or by nothing.',
  },
  [{ takes: [VARCHAR, VARCHAR, VARCHAR], gives: VARCHAR, emit: appending(rt.appendTranslated) }],
);

const overlay = overloaded(
  {
    name: 'overlay',
    usage: 'overlay(text PLACING new FROM start FOR count)',
    summary: 'Puts `new` in place of `count` characters, by default as many as it has.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR, 'whole'],
      gives: VARCHAR,
      raises: true,
      emit: appending(rt.appendOverlaid),
    },
    {
      takes: [VARCHAR, VARCHAR, 'whole', 'whole'],
      gives: VARCHAR,
      raises: true,
      emit: appending(rt.appendOverlaid),
    },
  ],
);

const repeat = overloaded(
  {
    name: 'repeat',
    aliases: ['replicate'],
    usage: 'repeat(text, n), replicate(text, n)',
    summary: 'The text `n` times over. No function gives more than 64 MiB of text.',
  },
  [{ takes: [VARCHAR, 'whole'], gives: VARCHAR, raises: true, emit: appending(rt.appendRepeated) }],
);

function padding(heading: Heading, onLeft: boolean) {
  return overloaded(heading, [
    {
      takes: [VARCHAR, 'whole', VARCHAR],
      defaults: [literal(' ', VARCHAR)],
      gives: VARCHAR,
      raises: true,
      isSafeOn: ([, length]) => length.kind === 'literal' && Number(length.value) <= SAFE_PADDING,
      emit: ({ code, args }) =>
        builtText(code, (out) =>
          code.run(js`${rt.appendPadded}(${out}, ${spread(args)}, ${onLeft})`),
        ),
    },
  ]);
}

const lpad = padding(
  {
    name: 'lpad',
    usage: 'lpad(text, length, fill)',
    summary:
      'Brings it to `length` characters: cuts off its end, or puts `fill`, by default spaces, before it.',
  },
  true,
);

const rpad = padding(
  { name: 'rpad', usage: 'rpad(text, length, fill)', summary: 'The same, with `fill` after it.' },
  false,
);

export const TEXT_EDITS = [
  lower,
  upper,
  initcap,
  reverse,
  replace,
  translate,
  overlay,
  repeat,
  lpad,
  rpad,
];
