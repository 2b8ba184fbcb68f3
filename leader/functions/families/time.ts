import type { Subject } from '../definition.ts';
import { DATE_CONSTRUCTORS } from '../scalar/date-constructors.ts';
import { DATE_DIFFERENCES, UNIT_MEASURES } from '../scalar/date-differences.ts';
import { EPOCHS } from '../scalar/date-epochs.ts';
import { DATE_FIELDS } from '../scalar/date-fields.ts';
import { DATE_PERIODS } from '../scalar/date-periods.ts';
import { DATE_STEPS, UNIT_STEPS } from '../scalar/date-steps.ts';
import { DATE_UNITS, TRUNCATIONS } from '../scalar/date-units.ts';
import { IN_SESSION_ZONE, ZONE_CONVERSIONS } from '../scalar/date-zones.ts';
import { TIME_FORMATS } from '../scalar/time-formats.ts';

export const TIME_SUBJECT: Subject = {
  families: [
    ['Dates and times', [...DATE_UNITS, ...DATE_FIELDS, ...EPOCHS]],
    ['Date arithmetic', [...DATE_STEPS, ...DATE_DIFFERENCES, ...DATE_PERIODS]],
    ['Making dates and times', [...DATE_CONSTRUCTORS, ...ZONE_CONVERSIONS, ...TIME_FORMATS]],
  ],
  internal: [...TRUNCATIONS, ...UNIT_STEPS, ...UNIT_MEASURES, ...IN_SESSION_ZONE],
};
