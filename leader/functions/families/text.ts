import type { Subject } from '../definition.ts';
import { CATALOG_PARTS, SIZE_PRETTY } from '../scalar/catalog.ts';
import { ENCODINGS } from '../scalar/encodings.ts';
import { LIKE_PATTERN, PATTERNS } from '../scalar/like.ts';
import { REGEXES, SIMILAR_PATTERN } from '../scalar/regex.ts';
import { TEXT } from '../scalar/text.ts';
import { TEXT_EDITS } from '../scalar/text-edits.ts';
import { TEXT_JOINS } from '../scalar/text-joins.ts';
import { TEXT_PIECES } from '../scalar/text-pieces.ts';

export const TEXT_SUBJECT: Subject = {
  families: [
    ['Text', [...TEXT_JOINS, ...TEXT, ...TEXT_EDITS, ...TEXT_PIECES, SIZE_PRETTY]],
    ['Patterns', [...PATTERNS, ...REGEXES]],
    ['Encodings and digests', ENCODINGS],
  ],
  internal: [LIKE_PATTERN, SIMILAR_PATTERN, ...CATALOG_PARTS],
};
