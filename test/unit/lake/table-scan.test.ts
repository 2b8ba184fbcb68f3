// What other engines may do to a table and Shoal's own statements never do. The expected rows follow
// from Iceberg's specification.

import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { DELETED_PATH_ID, DELETED_POSITION_ID } from '../../../shared/formats/iceberg/model.ts';
import { deleteSetOf } from '../../../shared/formats/parquet/table-spec.ts';
import { ParquetEncoder } from '../../../shared/formats/parquet/write/parquet-encoder.ts';
import { immutableFile } from '../../../shared/storage/storage.ts';
import { BIGINT, DOUBLE, INTEGER, VARCHAR } from '../../../shared/types/sql-type.ts';
import { classOf } from '../../../shared/types/value-class.ts';
import { vectorOf } from '../../../shared/vectors/datums.ts';
import { tempDir } from '../../harness/temp.ts';
import { MIB, open, TestNode, write } from './in-process-scan.ts';

const node = new TestNode();

const field = (id, name, type, children = []) => ({ id, name, type, required: false, children });
const struct = (id, name, ...children) =>
  field(id, name, { kind: 'struct', fields: children }, children);
const list = (id, name, item) => field(id, name, { kind: 'list', element: item.type }, [item]);

/** Each further argument is a row group. */
function encode(fields, ...rowGroups) {
  const format = { kind: 'parquet', codec: 'none', iceberg: true, sortedBy: [], indexes: [] };
  const encoder = new ParquetEncoder({ format, fields });
  const pieces = rowGroups.flatMap((rows) => {
    const columns = fields.map(({ type }, at) =>
      vectorOf(
        rows.map((row) => row[at]),
        classOf(type),
      ),
    );
    const steps = encoder.encode({ rows: rows.length, columns });
    for (;;) {
      const { done, value } = steps.next();
      if (done) return value;
    }
  });
  const bytes = Buffer.concat([...pieces, ...encoder.finish().pieces]);
  const path = join(tempDir(), 'file.parquet');
  writeFileSync(path, bytes);
  return immutableFile(path, bytes.length);
}

async function byDuckDb(query, options = '') {
  const source = await open(await write(query, options));
  return source.planScan({ columns: [], filters: [] }).spec.splits[0].file;
}

function scan(file, origins, { deletes, partition = [], share, request, ...table } = {}) {
  const columns = origins.map((origin) => {
    const { name = origin, type = BIGINT } = origin;
    return { name, type, shape: { class: classOf(type), nullable: true } };
  });
  const member = { index: 7, rows: 0, partition, deletes: deletes && deleteSetOf(deletes) };
  const scanned = { ...file, partition: new Map(), trusted: true, member };
  const splits = [{ id: file.path, weight: 1, file: scanned, share }];
  return node.read(
    {
      format: 'parquet',
      columns,
      splits,
      table: { origins, keyFields: [], ...table },
    },
    request,
  );
}

const rowsOf = async (...args) =>
  (await scan(...args)).rows.map((row) => row.map(String).join(' ')).sort();

describe('columns', () => {
  const nested = `SELECT * FROM (VALUES (1, 1.5::REAL, {a: 2, b: 'x'}, [{c: 3, d: 4}]), (5, NULL, NULL, []))
    v(k, r, s, l)`;
  const ids = `FIELD_IDS {k: 1, r: 2, s: {__duckdb_field_id: 3, a: 4, b: 5},
    l: {__duckdb_field_id: 6, element: {__duckdb_field_id: 7, c: 8, d: 9}}}`;
  const evolved = [
    list(6, 'm', struct(7, 'element', field(9, 'c', BIGINT))),
    struct(3, 't', field(5, 'a', VARCHAR), field(10, 'b', INTEGER), field(4, 'z', BIGINT)),
    field(11, 'k', INTEGER),
    field(1, 'r', BIGINT),
    field(2, 'x', DOUBLE),
  ];
  const expected = ['[] null null 5 null', "[{'c': 4}] {'a': x, 'b': NULL, 'z': 2} null 1 1.5"];

  test('go by id through renaming, reordering, dropping, adding and promotion', async () => {
    expect(await rowsOf(await byDuckDb(nested, ids), evolved)).toEqual(expected);
  });

  test('go by the name mapping in a file without ids', async () => {
    const map = (id, name, ...children) => ({ id, names: ['other', name], children });
    const nameMapping = [
      map(1, 'k'),
      map(2, 'r'),
      map(3, 's', map(4, 'a'), map(5, 'b')),
      map(6, 'l', map(7, 'element', map(8, 'c'), map(9, 'd'))),
    ];
    expect(await rowsOf(await byDuckDb(nested), evolved, { nameMapping })).toEqual(expected);
  });

  test('keep the NULLs of a struct whose fields were all replaced', async () => {
    const rows = await rowsOf(await byDuckDb(nested, ids), [
      struct(3, 's', field(12, 'a', INTEGER)),
    ]);
    expect(rows).toEqual(['null', "{'a': NULL}"]);
  });

  test('that a file lacks are its partition value, else their default', async () => {
    const fields = [1, 2, 3].map((id) => field(id, `c${id}`, INTEGER));
    const identity = (sourceId) => ({ sourceId, transform: { kind: 'identity' }, value: 8n });
    const defaults = new Map(fields.map(({ id }) => [id, 9n]));
    const file = encode([fields[0]], [[8n]]);
    expect(await rowsOf(file, fields, { partition: [identity(2)], defaults })).toEqual(['8 8 9']);
  });

  test('of another type are refused by name', async () => {
    const file = encode([field(1, 'k', VARCHAR)], [['a']]);
    await expect(scan(file, [field(1, 'k', INTEGER)])).rejects.toThrow(
      `column "k" is INTEGER in its table but VARCHAR in "${file.path}"`,
    );
  });
});

describe('deletes', () => {
  const keyFields = [field(1, 'k', INTEGER), field(2, 's', VARCHAR), field(3, 'added', INTEGER)];
  const [k, s, added] = keyFields;
  const data = encode(
    [k, s],
    [
      [1n, 'a'],
      [1n, null],
      [null, 'a'],
    ],
    [
      [2n, 'null'],
      [2n, null],
      [null, null],
    ],
  );
  const byKey = (fields, rows) => ({
    ...encode(fields, rows),
    equalityIds: fields.map((it) => it.id),
  });
  const byPosition = (...rows) =>
    encode(
      [field(DELETED_PATH_ID, 'file_path', VARCHAR), field(DELETED_POSITION_ID, 'pos', BIGINT)],
      rows,
    );

  /** The positions that are left. */
  async function left(deletes, share) {
    return (await rowsOf(data, ['position'], { deletes, keyFields, share })).join('');
  }

  test.each([
    ['one column', [byKey([k], [[1n]])], '2345'],
    ['NULL', [byKey([s], [[null]])], '023'],
    [
      'two columns',
      [
        byKey(
          [k, s],
          [
            [2n, null],
            [null, 'a'],
            [1n, 'b'],
          ],
        ),
      ],
      '0135',
    ],
    ['several files', [byKey([k], [[1n]]), byKey([s], [['null']]), byKey([k], [[null]])], '4'],
    [
      'a column that the file lacks',
      [
        byKey(
          [k, added],
          [
            [1n, null],
            [2n, 5n],
          ],
        ),
      ],
      '2345',
    ],
    ['a promoted column', [byKey([field(1, 'old', BIGINT)], [[2n]])], '0125'],
  ])('match rows by %s', async (_, deletes, expected) => {
    expect(await left(deletes)).toBe(expected);
  });

  test.each([
    ['keys', 'SELECT (i + 2)::INT AS k', 'FIELD_IDS {k: 1}', { equalityIds: [1] }],
    [
      'positions',
      `SELECT '${data.path}' AS file_path, 150002 - i + (i < 149998)::INT AS pos`,
      `FIELD_IDS {file_path: ${DELETED_PATH_ID}, pos: ${DELETED_POSITION_ID}}`,
      {},
    ],
  ])('%s that no cache holds are in the memory of the query', async (_, select, ids, kind) => {
    const file = await byDuckDb(
      `${select} FROM range(150000) t(i)`,
      `${ids}, ROW_GROUP_SIZE 10240`,
    );
    const budget = node.pool.openBudget();
    const request = { budget, useFooterCache: false };
    const read = () =>
      rowsOf(data, ['position'], { deletes: [{ ...file, ...kind }], keyFields, request });
    expect((await read()).join('')).toBe('0125');
    budget.setLimits(0, MIB, 0);
    await expect(read()).rejects.toMatchObject({ sqlState: '53200' });
    expect(budget.usedBytes).toBe(0);
    budget.close();
  });

  test('match rows by a field of a struct', async () => {
    const options = 'FIELD_IDS {s: {__duckdb_field_id: 1, a: 2, b: 3}}';
    const file = await byDuckDb('SELECT {a: i, b: i % 2} AS s FROM range(4) t(i)', options);
    const keys = await byDuckDb('SELECT {a: 9::BIGINT, b: 1::BIGINT} AS s', options);
    const whole = struct(1, 's', field(2, 'a', BIGINT), field(3, 'b', BIGINT));
    const table = { deletes: [{ ...keys, equalityIds: [3] }], keyFields: [whole] };
    expect(await rowsOf(file, ['position'], table)).toEqual(['0', '2']);
  });

  test('by position are found among those of other files, and counted once', async () => {
    const deletes = [
      byPosition(['/a', 0n], [data.path, 2n], [data.path, 3n], ['/z', 5n]),
      byPosition([data.path, 3n], [data.path, 99n]),
      byKey([s], [['a']]),
    ];
    expect(await left(deletes)).toBe('145');
    expect(await left(deletes, { start: 1, end: 6 })).toBe('45');
    const { rows, counters } = await scan(data, [], { deletes, keyFields });
    expect(rows).toHaveLength(3);
    expect(counters).toMatchObject({ RowsDelFiltered: 3, RawRowsRead: 3 });
    expect(counters).not.toHaveProperty('BytesRead');
  });
});
