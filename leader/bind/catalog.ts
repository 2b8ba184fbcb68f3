import type { TableSource } from '../plan/table-source.ts';
import type * as ast from '../sql/ast.ts';

/** Kept as syntax and bound at each use, so that it follows its files as they change. */
export interface View extends ast.Alias {
  readonly query: ast.Query;
  readonly references: readonly ast.TableReference[];
}

/** All that binding one statement needs from outside, fetched beforehand. */
export interface Catalog {
  readonly views: readonly View[];
  /** Throws whatever opening those files threw. */
  source(table: ast.FileTable | ast.TableFunction): TableSource;
}
