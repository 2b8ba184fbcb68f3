// The checks on a value that is about to be stored. Each gives the value, so that no rule can drop
// the check and keep the column. The last argument is what an error calls the column.

import { js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, asText, textScalar } from '../../codegen/values/scalar.ts';
import type { ScalarFunction } from '../definition.ts';
import { spread } from '../emitters.ts';

const notNull: ScalarFunction = {
  name: 'not_null',
  usage: 'not_null(x, column)',
  summary: 'The value. NULL is an error.',
  canFail: true,
  skipsNulls: true,
  onlyRefusesNull: true,
  bind: () => undefined,
  range: ([value]) => value.range,
  emit({ code, args: [value, column] }) {
    if (value.valid) {
      code.when(js`${value.valid} === 0`, () => code.run(js`${rt.failNull}(${spread([column])})`));
    }
    return value;
  },
};

function fitting(name: string, summary: string, dropsSpaces: boolean): ScalarFunction {
  return {
    name,
    usage: `${name}(text, length, column)`,
    summary,
    canFail: true,
    bind: () => undefined,
    emit({ code, args }) {
      const { bytes, start, end: wholeEnd } = asText(args[0]);
      const end = code.variable('end', wholeEnd);
      // No character is shorter than a byte, so few values need to be counted.
      code.when(js`${end} - ${start} > ${asNumber(args[1])}`, () => {
        code.assign(end, js`${rt.endWithin}(${spread(args)})`);
      });
      if (dropsSpaces) code.assign(end, js`${rt.endBeforeSpaces}(${bytes}, ${start}, ${end})`);
      return textScalar({ bytes, start, end });
    },
  };
}

export const CONSTRAINTS = [
  notNull,
  fitting('fit_varchar', 'The text, less any spaces past the length. More is an error.', false),
  fitting('fit_char', 'The text without trailing spaces. More than the length is an error.', true),
];
