import { VERSION } from '../../../../shared/version.ts';
import { NUMBER_SUBJECT } from '../../../functions/families/number.ts';
import { TEXT_SUBJECT } from '../../../functions/families/text.ts';
import { TIME_SUBJECT } from '../../../functions/families/time.ts';
import { RESERVED } from '../../../sql/keywords.ts';

/** A number is an enum or a bit mask of the standard's. */
export type Fact = string | boolean | bigint | number | readonly string[];

const functionsOf = ({ families }: typeof NUMBER_SUBJECT) =>
  families
    .flatMap(([, functions]) => functions.map(({ name }) => name))
    .filter((name) => /^[a-z]\w*$/.test(name))
    .sort();

/** By their numbers in the standard's SqlInfo. Drivers ask for these when they connect. */
export const FACTS: ReadonlyMap<number, Fact> = new Map<number, Fact>([
  [0, 'Shoal'], // server name
  [1, VERSION],
  [2, '1.4'], // of the Arrow format
  [3, false], // read-only
  [4, true], // SQL
  [5, false], // Substrait
  [8, 2], // transactions, with savepoints
  [9, true], // CancelFlightInfo
  [10, true], // bulk ingestion
  [11, true], // bulk ingestion in transactions
  [100, 0], // prepared statements do not time out while they are used
  [101, 0], // nor do transactions
  [500, false], // CREATE and DROP of catalogs
  [501, true], // of schemas
  [502, true], // of tables
  [503, 3], // unquoted names are kept in lower case
  [504, '"'], // identifier quote
  [505, 1], // quoted names keep their case, and are found in any
  [506, false], // every table that is listed can be read
  [507, 0], // NULLs sort high
  [508, [...RESERVED].map((word) => word.toUpperCase())],
  [509, functionsOf(NUMBER_SUBJECT)],
  [510, functionsOf(TEXT_SUBJECT)],
  [511, ['current_database', 'current_schema', 'current_user', 'version']],
  [512, functionsOf(TIME_SUBJECT)],
  [513, '\\'], // escapes % and _ in a filter
  [514, '$'], // further characters in names
  [515, true], // column aliases
  [516, true], // NULL + NULL is NULL
  [518, true], // table aliases
  [519, false], // which must differ from the table's name
  [520, true], // expressions in ORDER BY
  [521, true], // ORDER BY what is not selected
  [522, 0b11], // GROUP BY what is not selected
  [523, true], // LIKE ... ESCAPE
  [524, true], // NOT NULL
  [525, 0b11], // ODBC's minimum and core grammars
  [526, 0b1], // entry-level SQL-92
  [527, false], // keys are not enforced
  [528, 0b110], // all outer joins
  [529, 'schema'],
  [530, 'procedure'],
  [531, 'database'],
  [532, true], // a catalog's name comes first
  [533, 0b110], // schemas in index definitions and grants
  [534, 0], // catalogs there
  [535, 0], // positioned UPDATE and DELETE
  [536, false], // SELECT FOR UPDATE
  [537, false], // stored procedures
  [538, 0b1111], // subqueries in comparisons, EXISTS, IN and ANY
  [539, true], // correlated subqueries
  [540, 0b11], // UNION and UNION ALL
  [543, 1024n], // characters in a column's name
  [547, 10_000n], // columns in a select list
  [548, 1600n], // columns in a table
  [552, 1024n], // characters in a schema's name
  [557, 2n ** 24n], // characters in a statement
  [559, 1024n], // characters in a table's name
  [562, 3], // the default isolation: snapshots, the nearest to which is REPEATABLE READ
  [563, true], // transactions
  [564, 0b1110], // all levels up to that
  [565, false], // DDL commits the transaction
  [566, false], // DDL is ignored in one
  [567, 0b10], // results go forward only
  [569, 0b10], // and are read-only
  [572, true], // batches of updates
  [573, true], // savepoints
  [574, false], // named parameters
  [576, false], // functions by the syntax of CALL
]);
