// The same messages go to Shoal and to PostgreSQL, and the replies must agree.

import { expect, test } from 'vitest';
import { useServers } from './servers.ts';
import {
  bind,
  COPY_DONE,
  close,
  columnsOf,
  copyData,
  describe,
  dial,
  execute,
  FLUSH,
  fieldsOf,
  int16,
  int32,
  logIn,
  message,
  parse,
  query,
  run,
  SYNC,
  startup,
  summary,
  valuesOf,
} from './wire.ts';

const { ports, onBoth } = useServers();

/** A string is a simple query. Each step ends with one ReadyForQuery. */
type Step = string | Uint8Array[];

function converse(steps: readonly Step[], parameters = {}) {
  return onBoth(async (port) => {
    const wire = await logIn(port, parameters);
    const replies = [];
    for (const step of steps) {
      const messages = typeof step === 'string' ? [query(step)] : step;
      replies.push({
        step: typeof step === 'string' ? step : replies.length,
        got: await wire.ask(...messages),
      });
    }
    wire.socket.destroy();
    // Two servers that had both hung up would agree too.
    expect(replies.at(-1)?.got.at(-1)).toMatch(/^Z /);
    return replies;
  });
}

const TABLE = 'CREATE TEMP TABLE t (a integer, b text)';
const ROWS = 'SELECT * FROM t ORDER BY a';
const SERIES = 'SELECT n::integer AS n FROM generate_series(1, 5) AS s(n) ORDER BY n';
const FAILS = 'SELECT 1 / (id - id) AS x FROM every_type';

const CONVERSATIONS: Record<string, Step[]> = {
  'empty queries': ['', ' ; -- nothing', [parse(''), bind(), describe('P'), execute(), SYNC]],
  'command tags': [
    TABLE,
    "INSERT INTO t VALUES (1, 'a'), (2, 'b')",
    'UPDATE t SET a = 3 WHERE a = 2; DELETE FROM t WHERE a = 1; CREATE TEMP TABLE u AS SELECT * FROM t',
    'MERGE INTO t USING u ON t.a = u.a WHEN MATCHED THEN DELETE; TRUNCATE t; ANALYZE t',
    "CREATE TEMP VIEW v AS SELECT 1 AS a; ALTER TABLE t ADD c integer; COMMENT ON TABLE t IS 'x'; DROP VIEW v",
    'BEGIN; SAVEPOINT s; ROLLBACK TO s; RELEASE s; LOCK t; END',
    'PREPARE p AS SELECT 1 AS a; EXECUTE p; DEALLOCATE p; DEALLOCATE ALL',
    'VACUUM t',
    [run('VACUUM t'), SYNC],
  ],
  'a script commits as a whole': [
    TABLE,
    "INSERT INTO t VALUES (1, 'a'); SELECT nothing",
    "INSERT INTO t VALUES (2, 'b'); COMMIT; INSERT INTO t VALUES (3, 'c'); SELECT nothing",
    "INSERT INTO t VALUES (4, 'd'); COMMIT; SELEKT 1",
    "INSERT INTO t VALUES (5, 'e'); BEGIN; INSERT INTO t VALUES (6, 'f')",
    'ROLLBACK',
    'SELECT 1 AS a; SAVEPOINT s',
    ROWS,
  ],
  'a failed transaction': [
    'BEGIN',
    FAILS,
    'SELECT 1',
    [SYNC],
    'COMMIT',
    'BEGIN; SAVEPOINT s',
    [bind([], { statement: 'none' }), SYNC],
    'ROLLBACK TO s',
    'SELECT 1 AS a',
    'COMMIT',
  ],
  notices: [
    'COMMIT',
    'BEGIN; BEGIN; ROLLBACK',
    'DROP TABLE IF EXISTS none',
    "SET LOCAL application_name = 'x'",
    'SET client_min_messages = warning',
    'DROP TABLE IF EXISTS none',
    'ROLLBACK',
  ],
  'after an error, all up to the Sync is passed over, and all before it undone': [
    TABLE,
    [run(FAILS), run("INSERT INTO t VALUES (1, 'a')"), query('SELECT 1'), SYNC],
    [run("INSERT INTO t VALUES (2, 'b')"), run(FAILS), SYNC],
    [
      run('INSERT INTO t VALUES ($1, $2)', ['3', null]),
      run('INSERT INTO t VALUES ($1, $2)', ['4', 'd']),
      SYNC,
    ],
    [parse('SELEKT'), bind(), execute(), SYNC],
    ROWS,
  ],
  'a portal is read a few rows at a time': [
    [
      parse(SERIES),
      bind(),
      describe('P'),
      execute('', 2),
      execute('', 2),
      execute('', 2),
      execute('', 2),
      SYNC,
    ],
    [parse(SERIES), bind(), execute('', 5), execute('', 5), SYNC],
    [parse(SERIES), bind([], { portal: 'p' }), execute('p', 1), SYNC],
    [execute('p', 1), SYNC],
  ],
  'portals last as long as their transaction': [
    'BEGIN',
    [
      parse(SERIES, 's'),
      bind([], { portal: 'p', statement: 's' }),
      bind([], { portal: 'q', statement: 's' }),
      SYNC,
    ],
    [execute('p', 2), execute('q', 1), SYNC],
    'SELECT 1 AS a',
    [execute('p', 1), close('P', 'p'), execute('q', 1), SYNC],
    'SELECT 2 AS a',
    [bind([], { portal: 'q', statement: 's' }), SYNC],
    [execute('q', 1), SYNC],
    'COMMIT',
    [execute('q', 1), SYNC],
  ],
  'statements are described, kept and closed': [
    TABLE,
    [parse('SELECT b FROM t WHERE a = $1 AND b = $2', 's'), describe('S', 's'), SYNC],
    [parse('INSERT INTO t VALUES ($1, $2)', 'i', [20]), describe('S', 'i'), SYNC],
    [bind(['7', 'x'], { statement: 'i' }), describe('P'), execute(), SYNC],
    [bind([int32(7), 'x'], { statement: 's', results: [1] }), describe('P'), execute(), SYNC],
    [bind(['8', 'y'], { statement: 'i' }), execute(), execute(), SYNC],
    [parse('SELECT 1', 's'), SYNC],
    [parse('SELECT nothing', 'bad'), SYNC],
    [parse('SELECT 1; SELECT 2'), SYNC],
    [close('S', 's'), close('S', 's'), close('P', 'none'), describe('S', 's'), SYNC],
    'DEALLOCATE i',
    [describe('S', 'i'), SYNC],
  ],
  'parameters that do not fit': [
    [parse('SELECT $1 + 1 AS a', 's', [23]), SYNC],
    ...[[], ['1', '2'], ['x'], ['2147483648'], [Buffer.alloc(5)], ['41']].map((values) => [
      bind(values, { statement: 's' }),
      execute(),
      SYNC,
    ]),
    [parse('SELECT $1 AS a', '', [25]), bind([Buffer.from([0xff])]), SYNC],
  ],
  'malformed messages of a known type': [
    [message('P', 'no query'), SYNC],
    [message('D', 'X'), SYNC],
    [message('E', '', int32(0), int16(0)), SYNC],
    [parse('SELECT 1'), message('B', '', '', int16(0), int16(1), int32(2 ** 30)), SYNC],
    [message('Q', Buffer.from('SELECT 1'))],
    [message('Q', Buffer.from([0xc3, 0x28, 0]))],
    [copyData('stray'), COPY_DONE, FLUSH, SYNC],
  ],
  cursors: [
    `DECLARE c CURSOR FOR ${SERIES}`,
    `BEGIN; DECLARE c NO SCROLL CURSOR FOR ${SERIES}`,
    'FETCH 0 FROM c; FETCH c; MOVE FORWARD 1 IN c; FETCH RELATIVE 2 FROM c',
    [describe('P', 'c'), SYNC],
    'FETCH ALL FROM c; FETCH NEXT FROM c; CLOSE c',
    [
      run(
        'DECLARE d NO SCROLL CURSOR WITH HOLD FOR SELECT id FROM every_type WHERE id >= $1 ORDER BY id',
        ['1'],
      ),
      SYNC,
    ],
    `DECLARE e CURSOR FOR ${SERIES}; COMMIT`,
    'FETCH ABSOLUTE 2 FROM d',
    'FETCH e',
    'FETCH d',
    'CLOSE ALL',
    'FETCH d',
    `BEGIN; DECLARE f NO SCROLL CURSOR WITH HOLD FOR ${SERIES}; MOVE 2 f`,
    'MOVE BACKWARD 1 FROM f',
    'ROLLBACK',
    'FETCH f',
    `BEGIN; DECLARE g CURSOR FOR ${SERIES}`,
    `DECLARE g CURSOR FOR ${SERIES}`,
    'ROLLBACK',
  ],
  'a rollback undoes settings, and closes later cursors': [
    "SET app.who = 'ann'",
    "BEGIN; SET app.who = 'bob'; SET application_name = 'undone'",
    'ROLLBACK; SHOW app.who',
    "SET app.who = 'cy'; SELECT nothing",
    'SHOW app.who',
    `BEGIN; SET LOCAL app.who = 'di'; DECLARE c CURSOR FOR ${SERIES}; SAVEPOINT s`,
    `RESET app.who; SET TRANSACTION READ ONLY; DECLARE d CURSOR FOR ${SERIES}`,
    'ROLLBACK TO s; SHOW app.who; SHOW transaction_read_only; FETCH c',
    'FETCH d',
    "ROLLBACK TO s; SET app.who = 'ed'; SAVEPOINT t; SET app.who = 'flo'; ROLLBACK TO t; COMMIT",
    'SHOW app.who',
  ],
  'COPY in a read-only transaction asks for no data': [
    'BEGIN READ ONLY',
    'COPY every_type FROM STDIN',
    'ROLLBACK',
  ],
  settings: [
    "SET application_name = 'report'",
    "SET DateStyle = 'ISO'; SET extra_float_digits = 3; SET client_encoding = 'utf8'; SET NAMES 'UTF8'",
    'SET standard_conforming_strings = on; SHOW standard_conforming_strings; SHOW extra_float_digits',
    "BEGIN; SET LOCAL TIME ZONE 'Asia/Kolkata'",
    "SELECT '2024-01-01 00:00Z'::timestamptz AS at, current_setting('timezone') AS zone",
    'COMMIT',
    "SELECT current_setting('app.who', true) AS a",
    'SHOW app.who',
    [run('SELECT set_config($1, $2, false) AS a', ['app.who', 'ann']), SYNC],
    "BEGIN; SELECT set_config('app.who', 'bob', true) AS a; SHOW app.who; COMMIT; SHOW app.who",
    "CREATE TEMP VIEW v AS SELECT set_config('app.who', 'cy', false) AS a; SHOW app.who",
    "SELECT count(*) AS n FROM information_schema.columns WHERE table_name = 'v'; SHOW app.who",
    "SET server_version = '1'",
    'RESET ALL',
  ],
  'read-only transactions and isolation levels': [
    'BEGIN ISOLATION LEVEL SERIALIZABLE READ ONLY; SHOW transaction_isolation; SHOW transaction_read_only',
    'INSERT INTO twin (id) VALUES (1)',
    'ROLLBACK',
    'BEGIN; SET TRANSACTION READ ONLY; SELECT count(*) AS n FROM twin; RESET ALL',
    'SET TRANSACTION READ WRITE',
    'ROLLBACK',
    'SET SESSION CHARACTERISTICS AS TRANSACTION READ ONLY, ISOLATION LEVEL READ UNCOMMITTED',
    'SHOW TRANSACTION ISOLATION LEVEL',
    'CREATE TABLE refused (a integer)',
    'DROP TABLE twin',
    'BEGIN READ WRITE; INSERT INTO twin (id) VALUES (1); ROLLBACK',
  ],
  'DISCARD ALL': [
    `${TABLE}; SET application_name = 'x'; PREPARE p AS SELECT 1; DECLARE c CURSOR WITH HOLD FOR SELECT 1`,
    [parse('SELECT 1', 's'), SYNC],
    'BEGIN',
    'DISCARD ALL',
    'ROLLBACK',
    'DISCARD PLANS',
    'DISCARD ALL',
    ROWS,
    'EXECUTE p',
    'FETCH c',
    [describe('S', 's'), SYNC],
  ],
  'COPY FROM STDIN': [
    TABLE,
    [
      query('COPY t FROM STDIN'),
      copyData('1\ta\\t'),
      copyData('b\n2\t\\N\n3\t\n\\'),
      copyData('.\n'),
      COPY_DONE,
    ],
    [
      query('COPY t (b, a) FROM STDIN WITH CSV HEADER'),
      copyData('b,a\r\n"x,""y""",4\r\n,5\r\n"",6'),
      COPY_DONE,
    ],
    [
      query("COPY t FROM stdin WITH DELIMITER AS '|' NULL AS 'nil'"),
      copyData('7|nil\n'),
      COPY_DONE,
    ],
    [query('COPY t FROM STDIN'), COPY_DONE],
    [run('COPY t FROM STDIN (FORMAT csv)'), SYNC, copyData('8,h\n'), COPY_DONE, SYNC],
    [query('COPY t FROM STDIN'), copyData('9\ti\n'), message('f', 'changed my mind')],
    [query('COPY t FROM STDIN'), copyData('10\tj\nten\tk\n'), COPY_DONE],
    [query('COPY none FROM STDIN'), copyData('1\n'), COPY_DONE],
    [query('BEGIN; COPY t FROM STDIN; ROLLBACK'), copyData('11\tl\n'), COPY_DONE],
    ROWS,
  ],
  'COPY TO STDOUT': [
    ...[
      '',
      '(FORMAT csv, HEADER)',
      "WITH CSV DELIMITER ';' NULL 'nil' FORCE QUOTE *",
      "(DELIMITER ',', NULL '')",
    ].map((options) => `COPY (SELECT * FROM every_type ORDER BY id) TO STDOUT ${options}`),
    [parse('COPY twin (id) TO STDOUT'), bind(), describe('P'), execute('', 1), SYNC],
    `COPY (${FAILS}) TO STDOUT`,
  ],
  'every type, as text and as binary': [
    'SELECT * FROM every_type ORDER BY id',
    [
      parse('SELECT * FROM every_type ORDER BY id'),
      bind([], { results: [1] }),
      describe('P'),
      execute(),
      SYNC,
    ],
    "SET TIME ZONE 'America/St_Johns'",
    'SELECT instant, ARRAY[instant] AS list FROM every_type ORDER BY id',
    [parse('SELECT $1 AS a', '', [1184]), bind(['2024-07-01 12:00']), execute(), SYNC],
    "SELECT 'NaN'::float8 AS a, '-0'::float8 AS b, '0044-03-15 BC'::date AS c",
  ],
};

test.each(Object.entries(CONVERSATIONS))('%s', async (_, steps) => {
  await converse(steps);
});

test('startup options are the defaults of the session', async () => {
  const options = '-c application_name=a\\ b --extra-float-digits=2 -capp.x=1';
  const shows = 'SHOW application_name; SHOW extra_float_digits; SHOW app.x';
  const replies = await converse([shows, 'SET extra_float_digits = 3; RESET ALL', shows], {
    options,
  });
  expect(replies[2].got).toEqual(expect.arrayContaining(['D a b', 'D 2', 'D 1']));
});

test.each([
  ['a later version is talked down', startup({ '_pq_.x': '1' }, (3 << 16) + 2), 'v'],
  ['an unknown setting is refused', startup({ nonsense: '1' }), 'E'],
  ['a bad option is refused', startup({ options: '-c nonsense' }), 'E'],
  ['a startup without a user is refused', message('', int32(3 << 16), ''), 'E'],
])('%s', async (_, packet, type) => {
  const reply = await onBoth(async (port) => {
    const wire = await dial(port);
    wire.send(packet);
    const replies = await wire.until(type);
    wire.socket.destroy();
    return replies.map(summary).at(-1);
  });
  expect(reply?.[0]).toBe(type);
});

test.each([
  ['text', 0, false],
  ['text of declared types', 0, true],
  ['binary', 1, false],
  ['binary of declared types', 1, true],
])("PostgreSQL's values of every type go in as %s", async (_, format, declares) => {
  const oracle = await logIn(ports.postgres);
  oracle.send(
    parse('SELECT * FROM every_type ORDER BY id'),
    bind([], { results: [format] }),
    describe('P'),
    execute(),
    SYNC,
  );
  const [, , description, ...rest] = await oracle.until();
  oracle.socket.destroy();
  const oids = columnsOf(description).map(({ name, oid }) =>
    declares && name !== 'nanos' ? oid : 0,
  );
  const rows = rest
    .filter(({ type }) => type === 'D')
    .map((row) => valuesOf(row).map((value) => (format === 0 && value ? `${value}` : value)));
  const insert = `INSERT INTO twin VALUES (${oids.map((_, at) => `$${at + 1}`).join(', ')})`;
  const replies = await converse([
    'BEGIN',
    [parse(insert, '', oids), ...rows.flatMap((row) => [bind(row), execute()]), SYNC],
    'SELECT * FROM twin ORDER BY id',
  ]);
  expect(replies[2].got).toContain('C SELECT 4');
});

test.each(['text', 'csv'])("PostgreSQL's COPY of every type loads as %s", async (format) => {
  const oracle = await logIn(ports.postgres, { timezone: 'Asia/Tokyo' });
  oracle.send(query(`COPY every_type TO STDOUT (FORMAT ${format})`));
  const lines = (await oracle.until())
    .filter(({ type }) => type === 'd')
    .map(({ body }) => body.toString().replace('+09', ''));
  oracle.socket.destroy();
  const copy = [
    query(`BEGIN; COPY twin FROM STDIN (FORMAT ${format})`),
    ...lines.map(copyData),
    COPY_DONE,
  ];
  const replies = await converse([copy, 'SELECT * FROM twin ORDER BY id'], {
    timezone: 'Asia/Tokyo',
  });
  expect(replies[1].got).toContain('C SELECT 4');
});

test('a COPY of several megabytes arrives whole', async () => {
  const lines = Array.from({ length: 30_000 }, (_, row) =>
    copyData(`${row}\t${'x'.repeat(row % 200)}\n`),
  );
  const total = 'SELECT sum(a)::bigint AS a, sum(length(b))::bigint AS b FROM t';
  const replies = await converse([
    TABLE,
    [query('COPY t FROM STDIN'), Buffer.concat(lines), copyData('\\.\n'), COPY_DONE],
    total,
  ]);
  expect(replies[1].got).toContain('C COPY 30000');
});

test('an error has a position in characters, counted from the start of the script', async () => {
  const position = await onBoth(async (port) => {
    const wire = await logIn(port);
    wire.send(query("SELECT '😀é' AS a;\n  SELECT wordz FROM every_type"));
    const { P, M, H } = fieldsOf((await wire.until('E')).at(-1) ?? expect.unreachable());
    wire.socket.destroy();
    expect(H).toContain('words');
    return [P, M];
  });
  expect(position).toEqual(['28', 'column "wordz" does not exist']);
});

test('a statement whose columns have changed type is not run', async () => {
  const again = [bind([], { statement: 's' }), execute(), SYNC];
  const [state] = await onBoth(async (port) => {
    const wire = await logIn(port);
    await wire.ask(query(TABLE));
    await wire.ask(parse(ROWS, 's'), describe('S', 's'), SYNC);
    await wire.ask(query('ALTER TABLE t ADD c date'));
    wire.send(...again);
    const { C, R } = fieldsOf((await wire.until('E')).at(-1) ?? expect.unreachable());
    wire.socket.destroy();
    return [C, R];
  });
  expect(state).toBe('0A000');
});
