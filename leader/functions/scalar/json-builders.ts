import { VARCHAR } from '../../../shared/types/sql-type.ts';
import { coalesce, literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { castTo } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { boundCall } from '../overloads.ts';
import { TO_JSON } from './json.ts';
import { concatenate } from './text-joins.ts';

const text = (value: string) => literal(value, VARCHAR);
const joined = (parts: readonly Expr[]) => parts.reduce((a, b) => boundCall(concatenate, [a, b]));

function asJson(value: Expr): Expr {
  return coalesce(boundCall(TO_JSON, [value]), text('null'));
}

function enclosed(open: string, items: readonly Expr[], close: string): Expr {
  const separated = items.flatMap((item, at) => (at > 0 ? [text(', '), item] : [item]));
  return joined([text(open), ...separated, text(close)]);
}

const BUILD_ARRAY: ScalarFunction = {
  name: 'json_build_array',
  usage: 'json_build_array(x, ...)',
  summary: 'A JSON array of values of any types.',
  canFail: true,
  bind: (args) => enclosed('[', args.map(asJson), ']'),
};

const BUILD_OBJECT: ScalarFunction = {
  name: 'json_build_object',
  usage: 'json_build_object(key, value, ...)',
  summary: 'A JSON object. NULL if a key is.',
  canFail: true,
  bind(args) {
    if (args.length % 2 !== 0) return undefined;
    const members = Array.from({ length: args.length / 2 }, (_, at) => {
      const key = boundCall(TO_JSON, [castTo(args[2 * at], VARCHAR)]);
      return joined([key, text(' : '), asJson(args[2 * at + 1])]);
    });
    return enclosed('{', members, '}');
  },
};

export const JSON_BUILDERS = [BUILD_ARRAY, BUILD_OBJECT];
