import { SYSTEM_SCHEMA } from '../catalog/objects.ts';
import { unsupported } from './errors.ts';
import { wordSet } from './keywords.ts';
import type { Parser } from './parser.ts';

/** What PostgreSQL and Redshift call the order of the bytes, which is the only one. */
const BYTE_ORDERS = wordSet('default c posix ucs_basic case_sensitive cs');

/** What follows COLLATE. */
export function parseCollation(parser: Parser): void {
  parser.accept(SYSTEM_SCHEMA, '.');
  const { text, offset } = parser.label();
  if (BYTE_ORDERS.has(text.toLowerCase())) return;
  throw unsupported(`the collation ${text}`, offset, 'Text compares by its bytes.');
}
