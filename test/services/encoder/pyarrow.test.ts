import { afterAll, expect, test } from 'vitest';
import { openOracle } from '../../harness/duckdb.ts';
import { runPyiceberg } from '../../harness/pyiceberg.ts';
import {
  encodeFile,
  FLAT_TYPES,
  NESTED_TYPES,
  PATTERNS,
  sampleColumn,
} from '../../unit/encoder/samples.ts';
import { randomNumbers } from '../../unit/engine/arbitraries.ts';

/** Writes each file's rows again beside it, and prints what it makes of the metadata. */
const REWRITE = `
import json, sys
import pyarrow.parquet as pq

def describe(path):
    file = pq.ParquetFile(path)
    table = file.read()
    table.validate(full=True)
    pq.write_table(table, path + ".again")
    groups = [file.metadata.row_group(at) for at in range(file.num_row_groups)]
    return {
        "types": [str(field.type) for field in table.schema],
        "groups": [
            {
                "sortedBy": [it.column_index for it in group.sorting_columns],
                "indexed": group.column(0).has_column_index and group.column(0).has_offset_index,
                "bounds": [group.column(0).statistics.min, group.column(0).statistics.max],
            }
            for group in groups
        ],
    }

print(json.dumps([describe(path) for path in sys.argv[1:]]))`;

const oracle = await openOracle({ threads: '1' });
afterAll(() => oracle.close());

// pyarrow has no type for Parquet's intervals.
const hasNoInterval = (type) => !JSON.stringify(type).includes('interval');

function sampleFile(pattern, rows, format) {
  const next = randomNumbers(9);
  const values = Array.from({ length: rows }, (_, row) => BigInt(row));
  const others = [...FLAT_TYPES, ...NESTED_TYPES].filter(hasNoInterval);
  const columns = others.map((type) => sampleColumn(type, pattern, rows, next));
  const indexes = ['bloom', 'bitmap'].map((kind) => ({ field: 1, kind }));
  const options = { sortedBy: [1], groupRows: 2200, indexes, ...format };
  return encodeFile([{ type: { kind: 'integer' }, values }, ...columns], options).path;
}

test('pyarrow reads the rows that DuckDB does, with their types and metadata', async () => {
  const formats = [{ codec: 'snappy' }, { codec: 'zstd' }, { codec: 'gzip' }, { iceberg: true }];
  const paths = Object.keys(PATTERNS).map((pattern, at) => sampleFile(pattern, 2300, formats[at]));
  const printed = await runPyiceberg(REWRITE, [sampleFile('distinct', 0, {}), ...paths]);
  const [empty, ...files] = JSON.parse(printed);

  for (const [at, path] of paths.entries()) {
    const again = `read_parquet('${path}.again')`;
    const counts = `(SELECT count(*) FROM ${again}),
      (SELECT count(*) FROM (FROM '${path}' EXCEPT FROM ${again}))`;
    expect(await oracle.rows(`SELECT ${counts}`)).toEqual([['2300', '0']]);
    expect(files[at].groups).toEqual([
      { sortedBy: [0], indexed: true, bounds: [0, 2199] },
      { sortedBy: [0], indexed: true, bounds: [2200, 2299] },
    ]);
  }
  expect(empty.groups).toEqual([]);
  expect(empty.types.slice(1, 20).join('; ')).toBe(
    'bool; int16; int32; int64; float; double; decimal128(9, 2); decimal128(18, 4); ' +
      'decimal128(19, 0); decimal128(38, 10); string; binary; extension<arrow.uuid>; date32[day]; ' +
      'time64[us]; timestamp[us]; timestamp[us, tz=UTC]; timestamp[ns]; list<element: int64>',
  );
});
