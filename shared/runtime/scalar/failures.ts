import { ShoalError } from '../../errors/shoal-error.ts';
import { UUID_BYTES } from '../../types/binary-text.ts';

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

export function checkUuidLength(length: number): void {
  if (length === UUID_BYTES) return;
  throw new ShoalError('invalidParameterValue', `a UUID has ${UUID_BYTES} bytes, not ${length}`);
}
