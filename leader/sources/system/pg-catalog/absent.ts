// The catalogs of what Shoal has none of. Clients join them all the same.

import {
  BIGINT,
  BOOLEAN,
  INTEGER,
  REAL,
  SMALLINT,
  TEXT_LIST,
  VARCHAR,
} from '../../../../shared/types/sql-type.ts';
import { VECTOR } from '../../../postgres/alias-types.ts';
import { emptyTable } from '../system-table.ts';

export const ABSENT_TABLES = [
  emptyTable(
    'pg_enum',
    [INTEGER, 'oid enumtypid'],
    [REAL, 'enumsortorder'],
    [VARCHAR, 'enumlabel'],
  ),
  emptyTable(
    'pg_extension',
    [INTEGER, 'oid extowner extnamespace'],
    [VARCHAR, 'extname extversion'],
  ),
  emptyTable('pg_foreign_table', [INTEGER, 'ftrelid ftserver'], [TEXT_LIST, 'ftoptions']),
  emptyTable(
    'pg_inherits',
    [INTEGER, 'inhrelid inhparent inhseqno'],
    [BOOLEAN, 'inhdetachpending'],
  ),
  emptyTable(
    'pg_matviews',
    [VARCHAR, 'schemaname matviewname matviewowner tablespace definition'],
    [BOOLEAN, 'hasindexes ispopulated'],
  ),
  emptyTable(
    'pg_opclass',
    [INTEGER, 'oid opcmethod opcnamespace opcintype'],
    [VARCHAR, 'opcname'],
    [BOOLEAN, 'opcdefault'],
  ),
  emptyTable(
    'pg_partitioned_table',
    [INTEGER, 'partrelid'],
    [VARCHAR, 'partstrat'],
    [VECTOR, 'partattrs'],
  ),
  emptyTable(
    'pg_policy',
    [INTEGER, 'oid polrelid'],
    [VARCHAR, 'polname polcmd polqual polwithcheck'],
    [BOOLEAN, 'polpermissive'],
    [{ kind: 'list', element: INTEGER }, 'polroles'],
  ),
  emptyTable(
    'pg_publication',
    [INTEGER, 'oid pubowner'],
    [VARCHAR, 'pubname'],
    [BOOLEAN, 'puballtables pubinsert pubupdate pubdelete pubtruncate pubviaroot'],
  ),
  emptyTable('pg_publication_namespace', [INTEGER, 'oid pnpubid pnnspid']),
  emptyTable(
    'pg_publication_rel',
    [INTEGER, 'oid prpubid prrelid'],
    [VARCHAR, 'prqual'],
    [VECTOR, 'prattrs'],
  ),
  emptyTable('pg_range', [INTEGER, 'rngtypid rngsubtype rngmultitypid rngcollation']),
  emptyTable(
    'pg_sequence',
    [INTEGER, 'seqrelid seqtypid'],
    [BIGINT, 'seqstart seqincrement seqmax seqmin seqcache'],
    [BOOLEAN, 'seqcycle'],
  ),
  emptyTable('pg_shdescription', [INTEGER, 'objoid classoid'], [VARCHAR, 'description']),
  emptyTable(
    'pg_statistic_ext',
    [INTEGER, 'oid stxrelid stxnamespace stxowner stxstattarget'],
    [VARCHAR, 'stxname'],
    [VECTOR, 'stxkeys'],
    [TEXT_LIST, 'stxkind'],
  ),
  emptyTable(
    'pg_trigger',
    [INTEGER, 'oid tgrelid tgparentid tgfoid tgconstraint'],
    [VARCHAR, 'tgname tgenabled'],
    [SMALLINT, 'tgtype'],
    [BOOLEAN, 'tgisinternal'],
  ),
];
