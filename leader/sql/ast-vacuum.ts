import type { ObjectName } from './ast.ts';

export interface Vacuum {
  readonly kind: 'vacuum';
  /** Without one, every table. */
  readonly table?: ObjectName;
  readonly sorts: boolean;
  readonly deletes: boolean;
  /** A table is left alone if this share of its rows is sorted, and this share is not deleted. */
  readonly percent: number;
}
