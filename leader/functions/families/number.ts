import type { Subject } from '../definition.ts';
import { ARITHMETIC } from '../scalar/arithmetic.ts';
import { BITS } from '../scalar/bits.ts';
import { CAST } from '../scalar/cast.ts';
import { CONDITIONALS } from '../scalar/conditionals.ts';
import { CONSTRAINTS } from '../scalar/constraints.ts';
import { EXTREMES } from '../scalar/extremes.ts';
import { MATH } from '../scalar/math.ts';
import { SATURATE } from '../scalar/number-casts.ts';
import { NUMBER_FORMATS } from '../scalar/number-formats.ts';
import { PARTITION_TRANSFORMS } from '../scalar/partition-transforms.ts';
import { FLOAT_TESTS, POWERS, TRIGONOMETRY } from '../scalar/real-functions.ts';
import { ROUNDING } from '../scalar/rounding.ts';
import { TRY_CAST } from '../scalar/try-cast.ts';
import { WHOLE_NUMBERS } from '../scalar/whole-numbers.ts';

export const NUMBER_SUBJECT: Subject = {
  families: [
    ['Arithmetic', ARITHMETIC],
    ['Numbers', [...ROUNDING, ...MATH, ...POWERS, ...WHOLE_NUMBERS, ...FLOAT_TESTS]],
    ['Numbers as text', NUMBER_FORMATS],
    ['Trigonometry', TRIGONOMETRY],
    ['Bits', BITS],
    ['Choices and types', [...EXTREMES, ...CONDITIONALS]],
  ],
  internal: [CAST, TRY_CAST, SATURATE, ...CONSTRAINTS, ...PARTITION_TRANSFORMS],
};
