import { join } from 'node:path';
import { parquetWriteFile } from 'hyparquet-writer';
import { quoteText } from './lake.ts';
import { tempDir } from './temp.ts';

export const PEOPLE = 200_000;

const TYPES = { string: 'STRING', number: 'INT32', boolean: 'BOOLEAN' };

// Contacts are spread over all the people. Each comes twice, and so does the next person.
const personOf = (contact) => (((contact >> 2) * 7919) % (PEOPLE / 2)) * 2 + (contact % 2);
// Two people live at each address, and neighbours in one table are far apart in the other.
const homeOf = (person) => ((person >> 1) * 104_729) % PEOPLE;
const emailOf = (person) => `person${person}@example.com`;

/** For each table, its rows and how to compute each column from a row's number. */
const TABLES = {
  contacts: [
    20_000,
    {
      person_id: personOf,
      properties: (n) =>
        JSON.stringify({ plan: (n >> 2) % 23 ? 'free' : 'gold', consent: { mail: n % 5 > 0 } }),
    },
  ],
  people: [
    PEOPLE,
    { person_id: (n) => n, email: emailOf, address_id: homeOf, is_active: (n) => n % 17 > 0 },
  ],
  addresses: [
    PEOPLE,
    { address_id: (n) => n, street: (n) => `${n} High Street`, is_deliverable: (n) => n % 13 > 0 },
  ],
  buyers: [9000, { person_id: (n) => personOf(n % 6000), order_id: (n) => n }],
  blocked_addresses: [700, { address_id: (n) => homeOf(personOf(n * 28)), list_id: (n) => n % 4 }],
  blocked_emails: [2000, { email: (n) => emailOf(personOf(n * 9)).toUpperCase() }],
  lists: [4, { list_id: (n) => n, is_enforced: (n) => n < 2 }],
};

/** Writes a mailing house's tables, with page indexes. Gives statements that define views of them. */
export function writeAudienceTables(): string[] {
  const folder = tempDir();
  return Object.entries(TABLES).map(([table, [length, columns]]) => {
    const filename = join(folder, `${table}.parquet`);
    const columnData = Object.entries(columns).map(([name, value]) => {
      const data = Array.from({ length }, (_, n) => value(n));
      return { name, data, type: TYPES[typeof data[0]], columnIndex: true };
    });
    parquetWriteFile({ filename, columnData, pageSize: 512, rowGroupSize: PEOPLE / 4 });
    return `CREATE VIEW ${table} AS SELECT * FROM ${quoteText(filename)}`;
  });
}

/** Whom to write to: one row for each person of a segment who is not blocked. */
export const AUDIENCE_QUERY = `
  WITH segment AS (
    SELECT DISTINCT person_id FROM contacts
    WHERE json_extract_string(properties, '$.plan') = 'gold'
      AND (properties -> 'consent' ->> 'mail') = 'true'
  ),
  people AS (SELECT person_id, lower(email) AS email, address_id FROM people WHERE is_active),
  addresses AS (SELECT address_id, upper(street) AS street FROM addresses WHERE is_deliverable),
  buyers AS (SELECT person_id, order_id FROM buyers),
  blocked_addresses AS (
    SELECT address_id FROM blocked_addresses
    WHERE list_id IN (SELECT list_id FROM lists WHERE is_enforced)
  ),
  blocked_emails AS (SELECT DISTINCT lower(email) AS email FROM blocked_emails)
  SELECT people.*, addresses.*, buyers.order_id AS last_order,
    row_number() OVER (
      PARTITION BY addresses.address_id ORDER BY people.person_id, buyers.order_id DESC
    ) > 1 AS is_duplicate
  FROM segment
  JOIN people ON people.person_id = segment.person_id
  JOIN addresses ON addresses.address_id = people.address_id
  LEFT JOIN buyers ON buyers.person_id = people.person_id
  LEFT JOIN blocked_addresses ON blocked_addresses.address_id = addresses.address_id
  LEFT JOIN blocked_emails ON blocked_emails.email = people.email
  WHERE blocked_addresses.address_id IS NULL AND blocked_emails.email IS NULL
  QUALIFY row_number() OVER (PARTITION BY people.person_id ORDER BY buyers.order_id DESC) = 1
  ORDER BY 1`;
