import { PG_TABLE_DEF } from './pg-table-def.ts';
import { STL_LOAD_ERRORS } from './stl-load-errors.ts';
import { SVV_ALL_SCHEMAS } from './svv-all-schemas.ts';
import { SVV_COLUMNS } from './svv-columns.ts';
import { SVV_TABLE_INFO } from './svv-table-info.ts';
import { SVV_TABLES } from './svv-tables.ts';
import { SYS_QUERY_HISTORY } from './sys-query-history.ts';
import type { SystemTable } from './system-table.ts';

export const SYSTEM_TABLES: readonly SystemTable[] = [
  PG_TABLE_DEF,
  STL_LOAD_ERRORS,
  SVV_ALL_SCHEMAS,
  SVV_COLUMNS,
  SVV_TABLE_INFO,
  SVV_TABLES,
  SYS_QUERY_HISTORY,
];
