// Internal functions that make an aggregate's result from the list that it collected.

import type { RankedName } from '../../../shared/task/window-spec.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import { asNumber, textScalar } from '../../codegen/values/scalar.ts';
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

export const RANKED_FINISHERS: Readonly<Record<RankedName, ScalarFunction>> = {
  percentile_cont: INTERPOLATED,
  percentile_disc: PICKED,
  mode: COMMONEST,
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

export const FINISHERS = [LAST_FIELDS, INTERPOLATED, PICKED, COMMONEST, SORT_KEY];
