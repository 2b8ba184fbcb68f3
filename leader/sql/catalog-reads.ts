// Some functions and casts read the catalog though they name no table. The parser lists them among a
// statement's references, so that what they need is fetched with the tables.

import type { TableReference } from './ast.ts';
import type { Parser } from './parser.ts';

const CATALOG_NAME = /^(pg_|has_|(to_)?reg(class|namespace|role)$|current_schemas?$)|_description$/;

/** `name` is that of a function or a type. */
export function noteCatalogRead(parser: Parser, name: string, offset: number): void {
  if (!CATALOG_NAME.test(name)) return;
  parser.references.push({ kind: 'function', name, args: [], options: [], offset });
}

export function readsCatalog(reference: TableReference): boolean {
  if (reference.kind === 'function') return CATALOG_NAME.test(reference.name);
  return reference.kind === 'named';
}
