import { BIGINT, DATE, decimal, INTEGER, VARCHAR } from '../../shared/types/sql-type.ts';

const range = (min, max) => ({ min: BigInt(min), max: BigInt(max), nullCount: 0 });

/** As in most Parquet files, numbers have ranges but no distinct counts. */
const TABLES = {
  sales: [
    10_000_000,
    ['s_customer', BIGINT, range(1, 100_000)],
    ['s_item', INTEGER, range(1, 5000)],
    ['s_day', DATE, range(18_262, 19_722)],
    ['s_price', decimal(10, 2), range(0, 100_000)],
    ['s_count', INTEGER, range(0, 20)],
  ],
  customers: [
    100_000,
    ['c_id', BIGINT, range(1, 100_000)],
    ['c_city', INTEGER, range(1, 200)],
    ['c_name', VARCHAR, {}],
  ],
  items: [
    5000,
    ['i_id', INTEGER, range(1, 5000)],
    ['i_colour', VARCHAR, { distinctCount: 50 }],
    ['i_size', INTEGER, range(1, 10)],
  ],
  cities: [200, ['t_id', INTEGER, range(1, 200)], ['t_name', VARCHAR, { distinctCount: 200 }]],
  days: [73_050, ['d_day', DATE, range(-25_567, 47_482)], ['d_year', INTEGER, range(1900, 2099)]],
  stock: [20_000, ['k_item', INTEGER, range(1, 5000)], ['k_day', DATE, range(18_262, 19_722)]],
};

/** Only `sales` has a version, and so may be read again for the same rows. */
const SOURCES = new Map(
  Object.entries(TABLES).map(([name, [rowCount, ...fields]]) => {
    const columns = fields.map(([field, type, statistics]) => ({ name: field, type, statistics }));
    return [name, { name, rowCount, columns, version: name === 'sales' ? {} : undefined }];
  }),
);

/** The metadata of one table of an imaginary shop. */
export const shopTable = (name) => SOURCES.get(name);
