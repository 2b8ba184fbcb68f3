import { DatabaseError } from 'pg';
import type { Driver } from '../driver.ts';
import { describe, SCHEMAS_SQL, TABLES_SQL } from './catalog.ts';
import { PostgresLink } from './link.ts';

export const driver: Driver = {
  link: (address, tls, lose) => new PostgresLink(address, tls, lose),
  lacksTls: ({ message }) => message === 'The server does not support SSL connections',
  refusalOf(error) {
    if (!(error instanceof DatabaseError) || !error.code) return undefined;
    const message = error.detail ? `${error.message}: ${error.detail}` : error.message;
    return { sqlState: error.code, message };
  },
  schemasSql: SCHEMAS_SQL,
  tablesSql: TABLES_SQL,
  describe,
};
