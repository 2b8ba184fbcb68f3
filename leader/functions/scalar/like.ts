import { appendLikePattern } from '../../../shared/runtime/scalar/like.ts';
import { TextBuffer } from '../../../shared/runtime/scalar/text-buffer.ts';
import { decodeText, encodeText } from '../../../shared/runtime/scalar/utf8.ts';
import { BOOLEAN, VARCHAR } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import type { Scalar } from '../../codegen/values/scalar.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { CallSite } from '../definition.ts';
import { appending, spread, truthScalar } from '../emitters.ts';
import { overloaded } from '../overloads.ts';

const BACKSLASH = literal('\\', VARCHAR);

/** All that can go wrong with a pattern goes wrong here, so that matching cannot fail. */
export const LIKE_PATTERN = overloaded(
  {
    name: 'like_pattern',
    usage: 'like_pattern(pattern, escape)',
    summary: 'The same pattern, checked, with a backslash as its escape.',
  },
  [
    {
      takes: [VARCHAR, VARCHAR],
      gives: VARCHAR,
      raises: true,
      emit: appending(rt.appendLikePattern),
    },
  ],
);

function checkedPattern(pattern: Expr, mark = BACKSLASH): Expr {
  const isWritten = mark.kind === 'literal' && mark.parameter === undefined;
  if (isWritten && typeof mark.value === 'string' && pattern.kind === 'literal') {
    if (typeof pattern.value !== 'string') return pattern;
    const [out, text, sign] = [new TextBuffer(), encodeText(pattern.value), encodeText(mark.value)];
    appendLikePattern(out, text, 0, text.length, sign, 0, sign.length);
    return { ...pattern, value: decodeText(out.bytes, 0, out.length) };
  }
  return { kind: 'call', name: LIKE_PATTERN.name, args: [pattern, mark], type: VARCHAR };
}

function matching([text, pattern, mark]: readonly Expr[], fold = (expr: Expr) => expr): Expr {
  const args = [text, checkedPattern(pattern, mark)].map(fold);
  return { kind: 'call', name: 'like', args, type: BOOLEAN };
}

function emitLike({ code, args }: CallSite): Scalar {
  const [text, pattern] = args;
  if (!pattern.constant) return truthScalar(js`${rt.matchesLike}(${spread(args)})`);
  const prepared = code.once('pattern', js`new ${rt.LikePattern}(${spread([pattern])})`);
  const test = text.stored ? js`${prepared}.matchesStored` : js`${prepared}.matches`;
  return truthScalar(js`${test}(${spread([text])})`);
}

const like = overloaded(
  {
    name: 'like',
    usage: 'text LIKE pattern ESCAPE character',
    summary:
      'Whether all the text matches: `_` is any one character and `%` any number. The escape is a backslash by default.',
  },
  [
    { takes: [VARCHAR, VARCHAR], gives: BOOLEAN, bind: (args) => matching(args), emit: emitLike },
    { takes: [VARCHAR, VARCHAR, VARCHAR], rewrite: matching },
  ],
);

function matchingInLowerCase(args: readonly Expr[]): Expr {
  return matching(args, (text) => ({ kind: 'call', name: 'lower', args: [text], type: VARCHAR }));
}

const ilike = overloaded(
  {
    name: 'ilike',
    usage: 'text ILIKE pattern ESCAPE character',
    summary: 'The same, whatever the case of the letters.',
  },
  [
    { takes: [VARCHAR, VARCHAR], rewrite: matchingInLowerCase },
    { takes: [VARCHAR, VARCHAR, VARCHAR], rewrite: matchingInLowerCase },
  ],
);

export const PATTERNS = [like, ilike];
