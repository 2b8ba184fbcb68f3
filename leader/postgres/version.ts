/** The PostgreSQL whose protocol and catalog clients are told to expect. */
export const POSTGRES_VERSION = '15.0';
export const POSTGRES_VERSION_NUMBER = '150000';
