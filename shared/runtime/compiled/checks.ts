import { Miss } from '../../errors/miss.ts';
import { ShoalError } from '../../errors/shoal-error.ts';
import { isMoment, type SqlType, typeName } from '../../types/sql-type.ts';

export function missExactness(): never {
  throw new Miss({ kind: 'arithmetic' });
}

export function failOutOfRange(type: SqlType): never {
  const temporal = isMoment(type) || type.kind === 'interval';
  const condition = temporal ? 'datetimeFieldOverflow' : 'numericValueOutOfRange';
  throw new ShoalError(condition, `value out of range for ${typeName(type)}`);
}

export function failSecondRow(): never {
  throw new ShoalError(
    'cardinalityViolation',
    'more than one row returned by a subquery used as an expression',
  );
}
