import { expect, test } from 'vitest';
import { locateGuides } from '../../../shared/formats/parquet/chunk-guides.ts';

// The numbers of parquet.thrift.
const [PLAIN, PLAIN_DICTIONARY, RLE, RLE_DICTIONARY] = [0, 2, 3, 8];
const [DATA_PAGE, DICTIONARY_PAGE] = [0, 2];

const pages = (type, encoding, count) => ({ field_1: type, field_2: encoding, field_3: count });
const CODED = [pages(DICTIONARY_PAGE, PLAIN, 1), pages(DATA_PAGE, RLE_DICTIONARY, 3)];

test.each([
  ['counts of coded pages alone', { field_13: CODED }, Infinity],
  ['counts of plain pages too', { field_13: [...CODED, pages(DATA_PAGE, PLAIN, 9)] }, 3],
  ['a list of dictionary and level encodings', { field_2: [PLAIN_DICTIONARY, RLE] }, Infinity],
  ['a list that has PLAIN', { field_2: [PLAIN, RLE_DICTIONARY] }, undefined],
  ['nothing', {}, undefined],
])('how many pages use the dictionary, told by %s', (_, chunk, codedPages) => {
  expect(locateGuides({}, chunk, 1000, true).codedPages).toBe(codedPages);
});
