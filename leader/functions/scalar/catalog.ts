// The parts that the binder makes PostgreSQL's catalog functions from.

import { DOUBLE, INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import { asNumber } from '../../codegen/values/scalar.ts';
import { decoded, encoded, textWhen } from '../emitters.ts';
import { overloaded } from '../overloads.ts';

export const LOOK_UP = overloaded(
  {
    name: 'look_up',
    usage: 'look_up(key, answers)',
    summary: 'The text that a constant JSON array of pairs has for the key.',
    givesNull: true,
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: VARCHAR,
      emit({ code, args: [key, pairs] }) {
        const answers = code.once('answers', js`${rt.readAnswers}(${decoded(pairs)})`);
        const answer = code.constant('answer', js`${answers}.get(${decoded(key)})`);
        return textWhen(code, js`${answer} !== undefined`, () => encoded(code, answer));
      },
    },
  ],
);

export const NAME_KEY = overloaded(
  { name: 'name_key', usage: 'name_key(text)', summary: 'One text for all ways to write a name.' },
  [
    {
      takes: [VARCHAR],
      gives: VARCHAR,
      emit: ({ code, args: [name] }) => encoded(code, js`${rt.nameKey}(${decoded(name)})`),
    },
  ],
);

export const FAIL_MISSING = overloaded(
  { name: 'fail_missing', usage: 'fail_missing(noun, name)', summary: 'There is no such object.' },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: VARCHAR,
      raises: true,
      emit: ({ code, args: [noun, name] }) =>
        encoded(code, js`${rt.failMissing}(${decoded(noun)}, ${decoded(name)})`),
    },
  ],
);

export const WITH_MODIFIER = overloaded(
  {
    name: 'with_modifier',
    usage: 'with_modifier(type, modifier)',
    summary: "A type's name with its length or precision.",
  },
  [
    {
      takes: [VARCHAR, INTEGER],
      gives: VARCHAR,
      emit: ({ code, args: [type, modifier] }) =>
        encoded(code, js`${rt.formatType}(${decoded(type)}, ${asNumber(modifier)})`),
    },
  ],
);

export const SIZE_PRETTY = overloaded(
  {
    name: 'pg_size_pretty',
    usage: 'pg_size_pretty(bytes)',
    summary: 'A size with its unit, such as `24 MB`.',
  },
  [
    {
      takes: [DOUBLE],
      gives: VARCHAR,
      emit: ({ code, args: [bytes] }) => encoded(code, js`${rt.prettySize}(${asNumber(bytes)})`),
    },
  ],
);

export const CATALOG_PARTS = [LOOK_UP, NAME_KEY, FAIL_MISSING, WITH_MODIFIER];
