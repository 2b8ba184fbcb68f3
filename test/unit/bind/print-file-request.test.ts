import { expect, test } from 'vitest';
import { printFileRequest } from '../../../leader/bind/print-file-request.ts';

const printed = (paths, options = {}, reader = 'read_parquet') =>
  printFileRequest({ function: reader, paths, options: new Map(Object.entries(options)) });

test('paths and options are written as SQL', () => {
  expect(printed(["it's", 'b'], { union_by_name: 1n })).toBe(
    "read_parquet(['it''s', 'b'], union_by_name = 1)",
  );
});

test.each([
  ['a signed URL', ['https://127.0.0.1/a.parquet?signature=abc']],
  ['a password', ['a.parquet', 'http://ann:abc@127.0.0.1/a.parquet']],
  ['a long list', Array.from({ length: 500 }, (_, i) => `${i}.parquet`)],
  ['a moment', ['lake'], { timestamp: 1n }, 'iceberg_scan'],
])('there is no text for %s', (_, paths, options, reader) => {
  expect(printed(paths, options, reader)).toBeUndefined();
});
