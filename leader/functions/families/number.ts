import type { Subject } from '../definition.ts';
import { ARITHMETIC } from '../scalar/arithmetic.ts';
import { CAST } from '../scalar/cast.ts';
import { CONSTRAINTS } from '../scalar/constraints.ts';
import { EXTREMES } from '../scalar/extremes.ts';
import { MATH } from '../scalar/math.ts';
import { SATURATE } from '../scalar/number-casts.ts';
import { ROUNDING } from '../scalar/rounding.ts';
import { TRY_CAST } from '../scalar/try-cast.ts';

export const NUMBER_SUBJECT: Subject = {
  families: [
    ['Arithmetic', ARITHMETIC],
    ['Numbers', [...ROUNDING, ...MATH]],
    ['Extremes', EXTREMES],
  ],
  internal: [CAST, TRY_CAST, SATURATE, ...CONSTRAINTS],
};
