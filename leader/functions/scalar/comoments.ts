// The internal functions behind variance and correlation.

import { isExact } from '../../../shared/types/sql-type.ts';
import { js, list, rt } from '../../codegen/fragments/code.ts';
import { asBigInt, asNumber, numberScalar } from '../../codegen/values/scalar.ts';
import type { ScalarFunction } from '../definition.ts';
import { calling, spread } from '../emitters.ts';

export const DIGIT: ScalarFunction = {
  name: 'digit',
  usage: 'digit(place, x[, y])',
  summary: 'A part of a double, or of the exact product of two, whose sums do not round.',
  canFail: (args) => args.length === 3,
  bind: () => undefined,
  emit: (site) => calling(site.args.length === 3 ? rt.productDigit : rt.valueDigit)(site),
};

export const COMOMENT: ScalarFunction = {
  name: 'comoment',
  usage: 'comoment(count, sums, ...)',
  summary: 'The sum of products of deviations, from the sums of x, y and xy or of their digits.',
  canFail: false,
  bind: () => undefined,
  emit({ args: [count, ...sums] }) {
    const [rows, { type }] = [asNumber(count), sums[sums.length - 1]];
    return numberScalar(
      isExact(type)
        ? js`${rt.decimalComoment}(${rows}, [${list(sums.map(asBigInt))}], ${type.scale})`
        : js`${rt.digitComoment}(${rows}, [${spread(sums)}])`,
    );
  },
};

export const COMOMENTS = [DIGIT, COMOMENT];
