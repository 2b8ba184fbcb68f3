import { ShoalError } from '../../errors/shoal-error.ts';

export function failDivisionByZero(): never {
  throw new ShoalError('divisionByZero', 'division by zero');
}

export function failNegativeLength(): never {
  throw new ShoalError('substringError', 'negative substring length not allowed');
}

export function failFloatOverflow(): never {
  throw new ShoalError('numericValueOutOfRange', 'value out of range: floating-point overflow');
}

export function failIntervalOverflow(): never {
  throw new ShoalError('datetimeFieldOverflow', 'value out of range for INTERVAL');
}
