// Cutting text at a delimiter.

import { TEXT_LIST, VARCHAR } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import { asText, type Scalar, textScalar } from '../../codegen/values/scalar.ts';
import { validBit } from '../../codegen/values/value.ts';
import { literal } from '../../plan/build-expr.ts';
import type { CallSite, Operand, ScalarFunction } from '../definition.ts';
import { bytesDatum, spread, textWhen } from '../emitters.ts';
import { builtNested } from '../nested-emitters.ts';
import { overloaded } from '../overloads.ts';

function emitPiece({ code, args }: CallSite): Scalar {
  const { bytes, end } = asText(args[0]);
  const start = code.constant('from', js`${rt.startOfPiece}(${spread(args)})`);
  const rest = list([bytes, start, end, ...args[1].parts]);
  return textScalar({ bytes, start, end: js`${rt.endOfPiece}(${rest})` });
}

const splitPart = overloaded(
  {
    name: 'split_part',
    usage: 'split_part(text, delimiter, n)',
    summary:
      'The piece `n` between delimiters, counted from 1 or back from -1; empty if there is none.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR, 'whole'],
      gives: VARCHAR,
      raises: true,
      isSafeOn: ([, , position]) => position.kind === 'literal' && position.value !== 0n,
      emit: emitPiece,
    },
  ],
);

const bytesOrNull = (value: Operand) => js`${validBit(value)} ? ${bytesDatum(value)} : null`;

function hasBytes(value: Operand): Code {
  const { start, end } = asText(value);
  return js`${start} < ${end}`;
}

const stringToArray = overloaded(
  {
    name: 'string_to_array',
    usage: 'string_to_array(text, delimiter, null_text)',
    summary:
      'The pieces as a list, with NULL for each that equals `null_text`. A NULL delimiter parts every character. Empty text has no pieces.',
    skipsNulls: true,
    givesNull: true,
  },
  [
    {
      takes: [VARCHAR, VARCHAR, VARCHAR],
      defaults: [literal(null, VARCHAR)],
      gives: TEXT_LIST,
      emit: ({ code, args: [text, mark, nullText] }) =>
        textWhen(code, validBit(text), () =>
          builtNested(code, (out) =>
            code.when(hasBytes(text), () =>
              code.run(
                js`${rt.writePieces}(${out}, ${spread([text])}, ${bytesOrNull(mark)}, ${bytesOrNull(nullText)})`,
              ),
            ),
          ),
        ),
    },
  ],
);

const stringSplit = overloaded(
  {
    name: 'string_split',
    aliases: ['str_split', 'split'],
    usage: 'string_split(text, delimiter), str_split(text, delimiter), split(text, delimiter)',
    summary:
      'The pieces as a list. An empty delimiter parts every character. Empty text is one piece.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: TEXT_LIST,
      emit: ({ code, args: [text, mark] }) =>
        builtNested(code, (out) => {
          const delimiter = js`${hasBytes(mark)} ? ${bytesDatum(mark)} : null`;
          code.run(js`${rt.writePieces}(${out}, ${spread([text])}, ${delimiter}, null)`);
        }),
    },
  ],
);

const splitToArray: ScalarFunction = {
  name: 'split_to_array',
  usage: 'split_to_array(text, delimiter)',
  summary: 'The same, by default at commas.',
  canFail: false,
  bind: (args) => stringToArray.bind(args.length === 1 ? [...args, literal(',', VARCHAR)] : args),
};

export const TEXT_PIECES = [splitPart, stringToArray, splitToArray, stringSplit];
