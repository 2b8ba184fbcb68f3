import { expect, test } from 'vitest';
import { Fingerprints } from '../../leader/optimize/fingerprints.ts';
import { INTEGER } from '../../shared/types/sql-type.ts';
import { bindOver } from './bind-over.ts';

const TABLE = { name: 't', rowCount: 10, columns: [{ name: 'a', type: INTEGER, statistics: {} }] };

test('a DISTINCT call is told from the plain one', () => {
  const { query } = bindOver("SELECT count(a), count(a), count(DISTINCT a) FROM 't'", () => TABLE);
  const { columns } = new Fingerprints().of(query.plan);
  const [plain, again, distinct] = query.output.map(({ id }) => columns.get(id));
  expect(again).toBe(plain);
  expect(distinct).not.toBe(plain);
});
