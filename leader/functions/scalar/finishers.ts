// Internal functions that make an aggregate's result from the list that it collected.

import { rangeOfType } from '../../../shared/types/range.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, asText, bigintScalar, textScalar } from '../../codegen/values/scalar.ts';
import type { ScalarFunction } from '../definition.ts';
import { emptyWriter, writeItemOrNull, writingItems } from '../nested-emitters.ts';

function ofList(usage: string, summary: string, routine: Code, canFail = false): ScalarFunction {
  const [name] = usage.split('(');
  return { name, usage, summary, canFail, bind: () => undefined, emit: writingItems(routine) };
}

export const LAST_FIELDS = ofList(
  'last_fields(structs)',
  'The list of the last field of each.',
  rt.lastFields,
);

export const INTERPOLATED = ofList(
  'interpolated(list, fractions, descending)',
  'The continuous percentiles.',
  rt.interpolatePercentiles,
  true,
);

export const PICKED = ofList(
  'picked(list, fractions, descending)',
  'The discrete percentiles.',
  rt.pickPercentiles,
  true,
);

export const COMMONEST = ofList(
  'commonest(list, descending)',
  'The list of just the mode.',
  rt.commonestItem,
);

function fold(name: string, combine: Code): ScalarFunction {
  return {
    name,
    usage: `${name}(integers)`,
    summary: 'Combines the bits of a list that is not empty.',
    canFail: false,
    bind: () => undefined,
    range: (_, result) => rangeOfType(result),
    emit({ code, args: [values] }) {
      const { bytes, start } = asText(values);
      return bigintScalar(
        js`${rt.foldIntegers}(${bytes}, ${start}, ${code.once('fold', combine)})`,
      );
    },
  };
}

export const FOLDS = {
  bit_and: fold('list_bit_and', js`(a, b) => a & b`),
  bit_or: fold('list_bit_or', js`(a, b) => a | b`),
  bit_xor: fold('list_bit_xor', js`(a, b) => a ^ b`),
};

export const SORT_KEY: ScalarFunction = {
  name: 'sort_key',
  usage: 'sort_key(x, descending, nulls_first)',
  summary: 'Bytes that ascend as the value does in that order.',
  canFail: false,
  skipsNulls: true,
  bind: () => undefined,
  emit({ code, args: [value, descending, nullsFirst] }) {
    const writer = emptyWriter(code);
    writeItemOrNull(code, writer, value);
    code.run(js`${rt.orientKey}(${writer}, ${asNumber(descending)}, ${asNumber(nullsFirst)})`);
    return textScalar({ bytes: js`${writer}.bytes`, start: js`0`, end: js`${writer}.length` });
  },
};

export const FINISHERS = [
  LAST_FIELDS,
  INTERPOLATED,
  PICKED,
  COMMONEST,
  ...Object.values(FOLDS),
  SORT_KEY,
];
