// How advice writes figures and names.

import { quoteIdentifier } from '../../shared/runtime/scalar/quoting.ts';
import type { TableName } from '../profile/document.ts';

/** Shoal reads these as keywords where PostgreSQL takes a name. */
const OWN_KEYWORDS = new Set(['boost', 'qualify']);

/** Not `toLocaleString`, whose first call loads a locale. */
export function count(number: number): string {
  return String(Math.round(number)).replace(/\B(?=(\d{3})+$)/g, ',');
}

export function percent(share: number): string {
  return `${Math.round(share * 100)}%`;
}

export function sqlName(name: string): string {
  return OWN_KEYWORDS.has(name) ? `"${name}"` : quoteIdentifier(name);
}

/** With its schema, so that it means the same under any search path. */
export function sqlTable({ schema, name }: TableName): string {
  return `${sqlName(schema)}.${sqlName(name)}`;
}
