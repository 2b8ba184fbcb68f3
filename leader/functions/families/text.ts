import type { Subject } from '../definition.ts';
import { LIKE_PATTERN, PATTERNS } from '../scalar/like.ts';
import { TEXT } from '../scalar/text.ts';

export const TEXT_SUBJECT: Subject = {
  families: [['Text', [...TEXT, ...PATTERNS]]],
  internal: [LIKE_PATTERN],
};
