import { CLUSTER_TABLES } from './cluster-tables.ts';
import { STANDARD_KEY_TABLES } from './information-schema/keys.ts';
import { STANDARD_PRIVILEGE_TABLES } from './information-schema/privileges.ts';
import { STANDARD_RELATION_TABLES } from './information-schema/relations.ts';
import { ABSENT_TABLES } from './pg-catalog/absent.ts';
import { COLUMN_TABLES } from './pg-catalog/columns.ts';
import { DEPENDENCY_TABLES } from './pg-catalog/dependencies.ts';
import { KEY_TABLES } from './pg-catalog/keys.ts';
import { RELATION_TABLES } from './pg-catalog/relations.ts';
import { ROLE_TABLES } from './pg-catalog/roles.ts';
import { SERVER_TABLES } from './pg-catalog/server.ts';
import { TYPE_TABLES } from './pg-catalog/types.ts';
import { PG_TABLE_DEF } from './pg-table-def.ts';
import { STATEMENT_TABLES } from './statement-tables.ts';
import { STEP_TABLES } from './step-tables.ts';
import { STL_ALERT_EVENT_LOG } from './stl-alert-event-log.ts';
import { STL_LOAD_ERRORS } from './stl-load-errors.ts';
import { SVV_ALL_SCHEMAS } from './svv-all-schemas.ts';
import { SVV_ATTACHMENTS } from './svv-attachments.ts';
import { SVV_COLUMNS } from './svv-columns.ts';
import { SVV_PRIVILEGE_TABLES } from './svv-privileges.ts';
import { SVV_TABLE_INFO } from './svv-table-info.ts';
import { SVV_TABLES } from './svv-tables.ts';
import type { SystemTable } from './system-table.ts';

export const SYSTEM_TABLES: readonly SystemTable[] = [
  PG_TABLE_DEF,
  STL_ALERT_EVENT_LOG,
  STL_LOAD_ERRORS,
  SVV_ALL_SCHEMAS,
  SVV_ATTACHMENTS,
  SVV_COLUMNS,
  ...SVV_PRIVILEGE_TABLES,
  SVV_TABLE_INFO,
  SVV_TABLES,
  ...STATEMENT_TABLES,
  ...STEP_TABLES,
  ...CLUSTER_TABLES,
  ...ABSENT_TABLES,
  ...COLUMN_TABLES,
  ...DEPENDENCY_TABLES,
  ...KEY_TABLES,
  ...RELATION_TABLES,
  ...ROLE_TABLES,
  ...SERVER_TABLES,
  ...TYPE_TABLES,
  ...STANDARD_KEY_TABLES,
  ...STANDARD_PRIVILEGE_TABLES,
  ...STANDARD_RELATION_TABLES,
];
