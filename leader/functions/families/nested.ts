import type { Subject } from '../definition.ts';
import { SUBSCRIPT } from '../scalar/subscript.ts';

export const NESTED_SUBJECT: Subject = {
  families: [['Lists, structs and maps', [SUBSCRIPT]]],
  internal: [],
};
