import { crc32 } from 'node:zlib';

/** Those that are the same in every PostgreSQL, and that clients may therefore know by heart. */
export const OIDS = {
  administrator: 10,
  systemSchema: 11,
  publicSchema: 2200,
  defaultTablespace: 1663,
  defaultCollation: 100,
  pg_type: 1247,
  pg_attribute: 1249,
  pg_proc: 1255,
  pg_class: 1259,
  pg_database: 1262,
  pg_constraint: 2606,
  pg_namespace: 2615,
  pg_rewrite: 2618,
} as const;

/** Shoal's own, among the numbers that PostgreSQL keeps for what is built in. */
export const DATABASE_OID = 16000;
export const INFORMATION_SCHEMA_OID = 16001;
export const TEMPORARY_SCHEMA_OID = 16002;
export const ACCESS_METHODS = { btree: 403, iceberg: 16003, bloom: 16004, bitmap: 16005 } as const;

const FIRST_USER_OID = 16384;
const USER_OIDS = 2 ** 31 - FIRST_USER_OID;
const SYSTEM_OIDS = { first: 10_000, count: 6000 };

/**
 * An OID is a hash of what names an object for all its life, so nothing is stored and every leader
 * agrees. Of two objects with one hash, the one that is numbered later takes the next free OID.
 */
export class OidSpace {
  private readonly taken = new Set<number>();

  next(key: string): number {
    return this.take(key, FIRST_USER_OID, USER_OIDS);
  }

  nextBuiltIn(key: string): number {
    return this.take(key, SYSTEM_OIDS.first, SYSTEM_OIDS.count);
  }

  private take(key: string, first: number, count: number): number {
    let at = crc32(key) % count;
    while (this.taken.has(first + at)) at = (at + 1) % count;
    this.taken.add(first + at);
    return first + at;
  }
}
