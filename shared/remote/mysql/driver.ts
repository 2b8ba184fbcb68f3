import { SQL_STATES } from '../../errors/shoal-error.ts';
import type { Driver } from '../driver.ts';
import { describe, SCHEMAS_SQL, TABLES_SQL } from './catalog.ts';
import { MysqlLink } from './link.ts';

/** By MySQL's number, where its own SQLSTATE says little or is not PostgreSQL's. */
const STATES = new Map<unknown, string>([
  [1040, SQL_STATES.tooManyConnections],
  [1044, SQL_STATES.insufficientPrivilege],
  [1045, SQL_STATES.invalidPassword],
  [1048, SQL_STATES.notNullViolation],
  [1049, SQL_STATES.invalidCatalogName],
  [1054, SQL_STATES.undefinedColumn],
  [1062, SQL_STATES.uniqueViolation],
  [1142, SQL_STATES.insufficientPrivilege],
  [1143, SQL_STATES.insufficientPrivilege],
  [1146, SQL_STATES.undefinedTable],
  [1153, SQL_STATES.programLimitExceeded],
  [1205, SQL_STATES.lockNotAvailable],
  [1265, SQL_STATES.dataException],
  [1317, SQL_STATES.queryCanceled],
  [1364, SQL_STATES.notNullViolation],
  [1452, SQL_STATES.foreignKeyViolation],
  [1927, SQL_STATES.adminShutdown],
  [3819, SQL_STATES.checkViolation],
  [4025, SQL_STATES.checkViolation],
]);

export const driver: Driver = {
  link: (address, tls, lose) => new MysqlLink(address, tls, lose),
  lacksTls: (error) => 'code' in error && error.code === 'HANDSHAKE_NO_SSL_SUPPORT',
  refusalOf(error) {
    if (!(error instanceof Error && 'errno' in error && 'sqlState' in error)) return undefined;
    // Before the handshake a server sends no SQLSTATE.
    const sqlState =
      STATES.get(error.errno) ?? String(error.sqlState || SQL_STATES.unableToConnect);
    return { sqlState, message: error.message };
  },
  schemasSql: SCHEMAS_SQL,
  tablesSql: TABLES_SQL,
  describe,
};
