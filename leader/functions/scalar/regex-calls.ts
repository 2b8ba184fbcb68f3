// What the functions on regular expressions share: each takes text and a pattern first, and flags.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { compileRegex, type RegexDialect } from '../../../shared/runtime/scalar/regex.ts';
import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { type Code, js, rt, word } from '../../codegen/fragments/code.ts';
import type { Value } from '../../codegen/values/value.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import type { CallSite } from '../definition.ts';
import { bytesDatum, decoded } from '../emitters.ts';
import { type Implementation, writtenText } from '../overloads.ts';

export const NO_FLAGS = literal('', VARCHAR);

export interface RegexOverload
  extends Pick<Implementation, 'takes' | 'defaults' | 'gives' | 'range'> {
  readonly dialect?: RegexDialect;
  /** Which argument holds the flags. */
  readonly flagsAt: number;
  readonly takesGlobal?: boolean;
  /** `regex` is a `Regex`, and `text` the bytes of the first argument. */
  emit(site: CallSite, regex: Code, text: Code): Value;
}

export function regexOverload(overload: RegexOverload): Implementation {
  const { takes, defaults, gives, range, flagsAt, takesGlobal, dialect = 'postgres' } = overload;

  /** Whether the pattern and flags are known already. If they are wrong, it says why. */
  const check = (args: readonly Expr[]): boolean => {
    const [pattern, flags] = [writtenText(args[1]), writtenText(args[flagsAt])];
    if (pattern === undefined || flags === undefined) return false;
    const regex = compileRegex(dialect, pattern, flags);
    if (!takesGlobal) regex.single();
    return true;
  };

  return {
    takes,
    defaults,
    gives,
    range,
    raises: true,
    bind(args, call) {
      check(args);
      return call(args);
    },
    isSafeOn(args) {
      // Any number may be out of range, unless it is the one that a call may leave out.
      const usual = (at: number) => defaults?.at(at - takes.length);
      const isUsual = (arg: Expr, fallback?: Expr) =>
        arg.kind === 'literal' && fallback?.kind === 'literal' && arg.value === fallback.value;
      if (!args.every((arg, at) => takes[at] !== 'whole' || isUsual(arg, usual(at)))) return false;
      try {
        return check(args);
      } catch (error) {
        if (error instanceof ShoalError) return false;
        throw error;
      }
    },
    emit(site) {
      const { code, args } = site;
      const [pattern, flags] = [args[1], args[flagsAt]];
      const compiled = js`${rt.compileRegex}(${word(dialect)}, ${decoded(pattern)}, ${decoded(flags)})`;
      const checked = takesGlobal ? compiled : js`${compiled}.single()`;
      const regex =
        pattern.constant && flags.constant
          ? code.once('regex', checked)
          : code.constant('regex', checked);
      return overload.emit(site, regex, bytesDatum(args[0]));
    },
  };
}
