/**
 * A type of the server's, Shoal's for it, and values in ascending order. A value is text that both
 * sides spell alike, or the server's SQL and Shoal's text.
 */
export type TypeCase = [remote: string, local: string, ...values: (string | [string, string])[]];

const NINES = '9'.repeat(38);
const TEXTS = ['', '?', 'A', 'a', 'a\t', 'a ', "it's \\ $1 \n", 'é', '\ufeffx', '～', '😀'];
const UUIDS = ['00000002-0000-1000-8000-000000000001', '10000001-0000-1000-8000-000000000000'];
const ZONED = 'TIMESTAMP WITH TIME ZONE';

const COMMON: TypeCase[] = [
  ['smallint', 'SMALLINT', '-32768', '0', '32767'],
  ['integer', 'INTEGER', '-2147483648', '2147483647'],
  [
    'bigint',
    'BIGINT',
    ...['-9223372036854775808', '-4294967297', '-1', '9007199254740992', '9007199254740993'],
    '9223372036854775807',
  ],
  ['decimal(10,2)', 'DECIMAL(10,2)', '-99999999.99', '-0.01', '0.00', '12.50'],
  ['decimal(38,0)', 'DECIMAL(38,0)', `-${NINES}`, '-5', `${NINES.slice(1)}8`, NINES],
  ['decimal(30,30)', 'DECIMAL(30,30)', `-0.${'0'.repeat(29)}1`, `0.${'9'.repeat(30)}`],
  ['decimal(65,30)', 'DECIMAL(38,10)', '-0.0000000001', '9.0000000000', '10.5000000000'],
  ['decimal(50,2)', 'DECIMAL(38,2)', '9.00', `${'9'.repeat(36)}.25`],
  ['text', 'VARCHAR', ...TEXTS],
  ['varchar(20)', 'VARCHAR', ...TEXTS],
  ['char(5)', 'VARCHAR', '', ["'ab  '", 'ab'], 'abcde'],
  ['uuid', 'UUID', ...UUIDS],
];

export const POSTGRES_SETUP = `
  CREATE TYPE mood AS ENUM ('sad', 'ok', 'happy');
  CREATE TYPE pair AS (a int, b text);
  CREATE DOMAIN price AS numeric(6, 2);
  CREATE DOMAIN net_price AS price CHECK (VALUE >= 0);
  CREATE DOMAIN prices AS price[];
  CREATE COLLATION blind (provider = icu, locale = 'und-u-ks-level1', deterministic = false)`;

export const POSTGRES_TYPES: TypeCase[] = [
  ...COMMON,
  ['boolean', 'BOOLEAN', 'false', 'true'],
  ['numeric', 'DECIMAL(38,10)', ['-1.5', '-1.5000000000'], `${'9'.repeat(28)}.0123456789`],
  ['numeric(3,-2)', 'DECIMAL(5,0)', '-99900', '100'],
  ['numeric(2,5)', 'DECIMAL(5,5)', '0.00099'],
  ['real', 'REAL', '-Infinity', '-0', '1e-45', '0.1', '3.4028235e+38', 'Infinity', 'NaN'],
  [
    'float8',
    'DOUBLE',
    ...['-Infinity', '-0', '5e-324', '0.30000000000000004', '1.7976931348623157e+308', 'NaN'],
  ],
  ['date', 'DATE', '4714-11-24 BC', '0001-12-31 BC', '0001-01-01', '2024-02-29', '5874897-12-31'],
  ['time', 'TIME', '00:00:00', '23:59:59.999999', '24:00:00'],
  [
    'timestamp',
    'TIMESTAMP',
    ...['0044-03-15 12:00:00.5 BC', '1969-12-31 23:59:59.999999', '2024-03-10 02:30:00'],
    ...['9999-12-31 23:59:59.999999', '294000-01-01 00:00:00.000001'],
  ],
  ['timestamp(3)', 'TIMESTAMP', '2024-01-01 00:00:00.123'],
  [
    'timestamptz',
    ZONED,
    ...['0044-03-15 12:00:00+00 BC', '1800-01-01 00:00:00+00'],
    ["'2024-06-01 12:00:00.000001+05:45'", '2024-06-01 06:15:00.000001+00'],
  ],
  [
    'interval',
    'INTERVAL',
    ...['-1 years -2 mons +3 days -04:05:06.000007', '-1 days -02:00:00', '00:00:00', '1 mon'],
    '100000:00:00.000001',
  ],
  ['text COLLATE "en-x-icu"', 'VARCHAR', ...TEXTS],
  ['text COLLATE blind', 'VARCHAR', ...TEXTS],
  ['bytea', 'BLOB', '', ["'\\x005c'", '\\x00\\x5C'], ["'\\xff'", '\\xFF']],
  ['json', 'VARCHAR', '{"b":  9007199254740993, "b": 1.0}'],
  ['jsonb', 'VARCHAR', '"x"', 'null', '{"a": [1.10, "😀"]}'],
  ['mood', 'VARCHAR', 'happy', 'ok', 'sad'],
  ['net_price', 'DECIMAL(6,2)', '1234.56'],
  ['prices', 'DECIMAL(6,2)[]', ["'{1.5,NULL}'", '[1.50, NULL]']],
  ['bigint[]', 'BIGINT[]', ["'{}'", '[]'], ["'{9007199254740993}'", '[9007199254740993]']],
  ['real[]', 'REAL[]', ["'{0.1,NaN}'", '[0.1, NaN]']],
  ['numeric[]', 'DECIMAL(38,10)[]', ["'{1.5}'", '[1.5000000000]']],
  ['boolean[]', 'BOOLEAN[]', ["'{t,f}'", '[true, false]']],
  ['text[]', 'VARCHAR[]', [`ARRAY['', 'NULL', NULL, 'a"b', 'é']`, `['', 'NULL', NULL, 'a"b', é]`]],
  ['text[][]', 'VARCHAR[][]', [`ARRAY[['}', 'b'], ['"{', NULL]]`, `[['}', b], ['"{', NULL]]`]],
  ['bytea[]', 'BLOB[]', ["ARRAY['\\x61'::bytea]", '[a]']],
  ['mood[]', 'VARCHAR[]', ["'{ok,sad}'", '[ok, sad]']],
  ['interval[]', 'INTERVAL[]', [`'{"1 mon","40 days"}'`, '[1 mon, 40 days]']],
  ['date[]', 'DATE[]', ["'{2024-01-02}'", '[2024-01-02]']],
  ['pair', 'VARCHAR', '(,)', '(1,"a b")'],
  ['bit(3)', 'VARCHAR', '010'],
  ['inet', 'VARCHAR', '10.0.0.1'],
  ['timetz', 'VARCHAR', '12:00:00+05:45'],
  ['tstzrange', 'VARCHAR', '["2024-01-02 00:00:00+00",)'],
  ['box[]', 'VARCHAR', '{(1,1),(0,0);(2,2),(0,0)}'],
];

export const MYSQL_TYPES: TypeCase[] = [
  ...COMMON,
  ['boolean', 'BOOLEAN', ['0', 'false'], ['1', 'true']],
  ['tinyint', 'SMALLINT', '-128', '127'],
  ['tinyint unsigned', 'SMALLINT', '255'],
  ['smallint unsigned', 'INTEGER', '65535'],
  ['mediumint unsigned', 'INTEGER', '16777215'],
  ['int(12) zerofill', 'BIGINT', '7', '4294967295'],
  ['bigint unsigned', 'DECIMAL(20,0)', '0', '18446744073709551614', '18446744073709551615'],
  ['decimal(6,2) zerofill', 'DECIMAL(6,2)', '1.50'],
  ['bit(1)', 'BOOLEAN', ['0', 'false'], ['1', 'true']],
  ['bit(9)', 'BIGINT', ['0', '0'], ['511', '511']],
  ['bit(64)', 'DECIMAL(20,0)', ['1', '1'], ['18446744073709551615', '18446744073709551615']],
  ['float', 'REAL', '-3.4028233e+38', '0.1', '1.2345678', '1.6777216e+07'],
  ['float(7,2)', 'REAL', '0.1', '12345.67'],
  ['double', 'DOUBLE', '5e-324', '0.30000000000000004', '1.7976931348623157e+308'],
  ['year', 'SMALLINT', ['0', '0'], '1901', '2155'],
  ['date', 'DATE', '0001-01-01', '2024-02-29', '9999-12-31'],
  ['datetime', 'TIMESTAMP', '2024-01-01 00:00:00', '2024-03-10 02:30:00'],
  [
    'datetime(6)',
    'TIMESTAMP',
    ...['0001-01-01 00:00:00.000001', '1969-12-31 23:59:59.999999', '9999-12-31 23:59:59.999999'],
  ],
  [
    'timestamp(6) NULL',
    ZONED,
    ["'1970-01-01 00:00:01'", '1970-01-01 00:00:01+00'],
    ["'2038-01-19 03:14:07.5'", '2038-01-19 03:14:07.5+00'],
  ],
  ['time(6)', 'INTERVAL', '-838:59:59', '-00:00:00.000001', '00:00:00', '25:00:00.5', '838:59:59'],
  ['varchar(9) CHARSET latin1', 'VARCHAR', '?', 'E', 'e', 'é', '€'],
  ['varchar(9) CHARSET utf8mb3', 'VARCHAR', '?', 'ss', 'ß'],
  ['varchar(9) CHARSET utf16', 'VARCHAR', 'a', '～', '😀'],
  ['varchar(9) CHARSET sjis', 'VARCHAR', 'a', 'ソ', '表'],
  ['varchar(9) COLLATE utf8mb4_bin', 'VARCHAR', 'a', 'a\t', 'a ', '😀'],
  ['binary(2)', 'BLOB', ["x'6100'", 'a\\x00'], ["x'ff00'", '\\xFF\\x00']],
  ['longblob', 'BLOB', '', ["x'00'", '\\x00'], ["x'c328'", '\\xC3(']],
  ['json', 'VARCHAR', 'null', '{"b":  9007199254740993}'],
  ["enum('b','2','1','A')", 'VARCHAR', '1', '2', 'A', 'b'],
  ["set('y','x')", 'VARCHAR', '', 'x', 'y,x'],
  ['inet6', 'VARCHAR', '2001:db8::1'],
  ['point', 'BLOB', ['POINT(0, 0)', `${'\\x00'.repeat(4)}\\x01\\x01${'\\x00'.repeat(19)}`]],
];
