import type { Subject } from '../definition.ts';
import { DATE_FIELDS } from '../scalar/date-fields.ts';
import { DATE_UNITS, TRUNCATIONS } from '../scalar/date-units.ts';

export const TIME_SUBJECT: Subject = {
  families: [['Dates and times', [...DATE_UNITS, ...DATE_FIELDS]]],
  internal: [...TRUNCATIONS],
};
