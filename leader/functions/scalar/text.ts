import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BIGINT, BLOB, BOOLEAN, type SqlType, VARCHAR } from '../../../shared/types/sql-type.ts';
import { type Code, js, list, rt } from '../../codegen/fragments/code.ts';
import {
  asNumber,
  asText,
  inWords,
  numberScalar,
  type Scalar,
  textScalar,
} from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { CallSite, ScalarFunction } from '../definition.ts';
import { calling, spread, truthScalar } from '../emitters.ts';
import { boundCall, type Heading, type Implementation, overloaded } from '../overloads.ts';
import { COUNT_RANGE, mapRange } from '../ranges.ts';
import { LIST_CONTAINS, LIST_LENGTH } from './lists.ts';
import { SUBSTRING_MATCHING } from './regex.ts';

function countingBytes(type: SqlType, unit = 1): Implementation {
  return {
    takes: [type],
    gives: BIGINT,
    range: () => mapRange(COUNT_RANGE, (count) => count * BigInt(unit)),
    emit({ args }) {
      const { start, end } = asText(args[0]);
      return numberScalar(unit === 1 ? js`${end} - ${start}` : js`(${end} - ${start}) * ${unit}`);
    },
  };
}

const octetLength = overloaded(
  { name: 'octet_length', usage: 'octet_length(x)', summary: 'The bytes in text or a blob.' },
  [VARCHAR, BLOB].map((type) => countingBytes(type)),
);

const bitLength = overloaded(
  { name: 'bit_length', usage: 'bit_length(x)', summary: 'The bits in text or a blob.' },
  [VARCHAR, BLOB].map((type) => countingBytes(type, 8)),
);

const length = overloaded(
  {
    name: 'length',
    aliases: ['char_length', 'character_length', 'len'],
    usage: 'length(x), char_length(x), character_length(x), len(x)',
    summary: 'The characters in text, the bytes in a blob or the elements in a list.',
  },
  [
    {
      takes: [VARCHAR],
      gives: BIGINT,
      range: () => COUNT_RANGE,
      emit: (site) => {
        const [text] = site.args;
        if (!text.words) return calling(rt.countCharacters)(site);
        return numberScalar(js`${rt.countCharactersByWords}(${list(inWords(text))})`);
      },
    },
    countingBytes(BLOB),
    { takes: ['list'], rewrite: (args) => boundCall(LIST_LENGTH, args) },
  ],
);

/** Positions before the first character count towards the length, though they give nothing. */
function emitSubstring({ code, args }: CallSite): Scalar {
  const { bytes, start, end } = asText(args[0]);
  const skipped = js`${asNumber(args[1])} - 1`;
  const from = code.constant('from', js`${rt.skipForward}(${list([bytes, start, end, skipped])})`);
  if (args.length === 2) return textScalar({ bytes, start: from, end });

  const count = asNumber(args[2]);
  code.when(js`${count} < 0`, () => code.run(js`${rt.failNegativeLength}()`));
  const taken = js`${count} + Math.min(${skipped}, 0)`;
  const to = js`${rt.skipForward}(${list([bytes, from, end, taken])})`;
  return textScalar({ bytes, start: from, end: to });
}

function writtenNumber(arg: Expr | undefined): number | undefined {
  return arg?.kind === 'literal' && arg.value !== null ? Number(arg.value) : undefined;
}

const byPosition = overloaded(
  {
    name: 'substring',
    usage: 'substring(text FROM start FOR count)',
    summary: 'The characters from position `start`, counted from 1. Without `count`, all the rest.',
    prefixLength: ([, start, count]) =>
      writtenNumber(start) === 1 ? writtenNumber(count) : undefined,
  },
  [
    { takes: [VARCHAR, 'whole'], gives: VARCHAR, emit: emitSubstring },
    {
      takes: [VARCHAR, 'whole', 'whole'],
      gives: VARCHAR,
      raises: true,
      isSafeOn: ([, , count]) => count.kind === 'literal' && Number(count.value) >= 0,
      emit: emitSubstring,
    },
  ],
);

/** Whether `substring` takes it as a pattern. A parameter without a type is a position. */
function isPattern(arg: Expr): boolean {
  if (arg.kind !== 'literal' || !arg.untyped) return arg.type.kind === 'varchar';
  return arg.parameter === undefined && arg.value !== null;
}

const substring: ScalarFunction = {
  ...byPosition,
  bind(args) {
    const [, pattern, mark] = args;
    if (args.length === 2 && isPattern(pattern)) return SUBSTRING_MATCHING.bind(args);
    if (mark?.kind === 'literal' && isPattern(mark) && /^\D$/.test(String(mark.value))) {
      const message = 'substring with a SIMILAR pattern is not supported';
      throw new ShoalError('featureNotSupported', message, { hint: 'Use regexp_substr.' });
    }
    return byPosition.bind(args);
  },
};

const substr: ScalarFunction = {
  name: 'substr',
  usage: 'substr(text, start, count)',
  summary: 'The same.',
  canFail: true,
  bind: byPosition.bind,
};

/** A function that moves one end of its text to the offset that `routine` gives. */
function cutting(heading: Heading, moved: 'start' | 'end', routine: Code): ScalarFunction {
  const emit = ({ args }: CallSite) =>
    textScalar({ ...asText(args[0]), [moved]: js`${routine}(${spread(args)})` });
  return overloaded(heading, [{ takes: [VARCHAR, 'whole'], gives: VARCHAR, emit }]);
}

const left = cutting(
  {
    name: 'left',
    usage: 'left(text, n)',
    summary: 'The first `n` characters; if `n` is negative, all but the last `-n`.',
    prefixLength: ([, count]) => writtenNumber(count),
  },
  'end',
  rt.offsetFromLeft,
);

const right = cutting(
  {
    name: 'right',
    usage: 'right(text, n)',
    summary: 'The last `n` characters; if `n` is negative, all but the first `-n`.',
  },
  'start',
  rt.offsetFromRight,
);

function trimming(heading: Heading, ends: readonly ('start' | 'end')[]): ScalarFunction {
  const emit = ({ code, args: [text, set] }: CallSite) => {
    const trimmed = { ...asText(text) };
    for (const moved of ends) {
      const routine = moved === 'start' ? rt.trimmedStart : rt.trimmedEnd;
      const operands = list([trimmed.bytes, trimmed.start, trimmed.end, ...set.parts]);
      trimmed[moved] = code.constant('trimmed', js`${routine}(${operands})`);
    }
    return textScalar(trimmed);
  };
  return overloaded(heading, [
    { takes: [VARCHAR, VARCHAR], defaults: [literal(' ', VARCHAR)], gives: VARCHAR, emit },
  ]);
}

const btrim = trimming(
  {
    name: 'btrim',
    aliases: ['trim'],
    usage: 'trim(BOTH characters FROM text), btrim(text, characters)',
    summary: 'Removes any of `characters`, by default spaces, from both ends.',
  },
  ['start', 'end'],
);

const ltrim = trimming(
  {
    name: 'ltrim',
    usage: 'trim(LEADING characters FROM text), ltrim(text, characters)',
    summary: 'The same, from the start only.',
  },
  ['start'],
);

const rtrim = trimming(
  {
    name: 'rtrim',
    usage: 'trim(TRAILING characters FROM text), rtrim(text, characters)',
    summary: 'The same, from the end only.',
  },
  ['end'],
);

const strpos = overloaded(
  {
    name: 'strpos',
    aliases: ['instr'],
    usage: 'position(part IN text), strpos(text, part), instr(text, part)',
    summary: 'Where `part` first occurs, counted from 1; 0 if it does not.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: BIGINT,
      range: () => COUNT_RANGE,
      emit: calling(rt.positionOf),
    },
  ],
);

const charindex = overloaded(
  { name: 'charindex', usage: 'charindex(part, text)', summary: 'The same.' },
  [
    {
      takes: [VARCHAR, VARCHAR],
      rewrite: ([part, text]) => boundCall(strpos, [text, part]),
    },
  ],
);

const startsWith = overloaded(
  {
    name: 'starts_with',
    aliases: ['^@'],
    usage: 'starts_with(text, part)',
    summary: 'Whether it begins with `part`.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: BOOLEAN,
      emit: ({ args }) => truthScalar(js`${rt.startsWith}(${spread(args)})`),
    },
  ],
);

const endsWith = overloaded(
  { name: 'ends_with', usage: 'ends_with(text, part)', summary: 'Whether it ends with `part`.' },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: BOOLEAN,
      emit: ({ args }) => truthScalar(js`${rt.endsWith}(${spread(args)})`),
    },
  ],
);

const containsText = overloaded(
  { name: 'contains', usage: 'contains(text, part)', summary: 'Whether `part` occurs in it.' },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: BOOLEAN,
      emit({ code, args }) {
        const [text, part] = args;
        const isFound = js`${rt.findText}(${spread(args)}) >= 0`;
        if (!text.stored || !part.constant) return truthScalar(isFound);
        const ahead = code.once('ahead', js`new ${rt.LookAhead}(${spread([part])})`);
        return truthScalar(js`!${ahead}.isAbsent(${spread([text])}) && ${isFound}`);
      },
    },
  ],
);

const contains: ScalarFunction = {
  ...containsText,
  bind: (args) => containsText.bind(args) ?? LIST_CONTAINS.bind(args),
};

export const TEXT = [
  length,
  octetLength,
  bitLength,
  substring,
  substr,
  left,
  right,
  btrim,
  ltrim,
  rtrim,
  strpos,
  charindex,
  startsWith,
  endsWith,
  contains,
];
