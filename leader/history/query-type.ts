import type { Statement } from '../sql/ast.ts';

const TYPES: Partial<Record<Statement['kind'], string>> = {
  query: 'SELECT',
  insert: 'INSERT',
  update: 'UPDATE',
  delete: 'DELETE',
  merge: 'MERGE',
  copyFrom: 'COPY',
  copyTo: 'UNLOAD',
  createTableAs: 'CTAS',
  explain: 'EXPLAIN',
  createTable: 'DDL',
  createView: 'DDL',
  createSchema: 'DDL',
  createIndex: 'DDL',
  alter: 'DDL',
  drop: 'DDL',
  truncate: 'DDL',
  comment: 'DDL',
  access: 'DDL',
  attach: 'DDL',
  detach: 'DDL',
};

/** In Redshift's words, where it has them. */
export function queryType({ kind }: Statement): string {
  return TYPES[kind] ?? 'UTILITY';
}

/** Whether statements of that type read or write rows. One that did not parse has no type. */
export function isQuery(type: string | undefined): boolean {
  return type !== undefined && type !== 'DDL' && type !== 'UTILITY';
}
