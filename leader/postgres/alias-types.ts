// Types that PostgreSQL shows otherwise than it holds them. To the engine each is the plain type
// that it spells out; the binder tells them from that by their identity, which columns pass on.

import type { ObjectNoun } from '../../shared/runtime/scalar/catalog.ts';
import { SMALLINT, type SqlType } from '../../shared/types/sql-type.ts';

export const REGCLASS: SqlType = { kind: 'integer' };
const REGTYPE: SqlType = { kind: 'integer' };
const REGNAMESPACE: SqlType = { kind: 'integer' };
const REGROLE: SqlType = { kind: 'integer' };
export const REGPROC: SqlType = { kind: 'integer' };

/** `int2vector`: its subscripts start at 0, and it is written with spaces between the numbers. */
export const VECTOR: SqlType = { kind: 'list', element: SMALLINT };

/** A result's column of those, which the ODBC driver reads only if it is told the type. */
export const VECTOR_TEXT: SqlType = { kind: 'varchar' };

/** The OIDs that are read and written as names. */
export const OID_ALIASES: readonly { name: string; type: SqlType; noun: ObjectNoun }[] = [
  { name: 'regclass', type: REGCLASS, noun: 'relation' },
  { name: 'regtype', type: REGTYPE, noun: 'type' },
  { name: 'regnamespace', type: REGNAMESPACE, noun: 'schema' },
  { name: 'regrole', type: REGROLE, noun: 'role' },
  { name: 'regproc', type: REGPROC, noun: 'function' },
];

export function oidAliasOf(type: SqlType | undefined) {
  return OID_ALIASES.find((alias) => alias.type === type);
}
