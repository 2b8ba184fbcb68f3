import type { Tpc } from '../../../tpc/data.ts';
import * as tpcds from '../../../tpcds/data.ts';
import * as tpch from '../../../tpch/data.ts';
import { withOtherLiterals } from '../../../tpch/variants.ts';
import type { BenchOptions } from '../../options.ts';
import { type CheckedQuery, withAnswers } from '../../workload.ts';
import { EVENTS_QUERY, eventFiles } from './events.ts';
import { weblogFiles } from './weblog.ts';
import { checkWhole, WEBLOG_QUERIES } from './weblog-queries.ts';

export interface Dataset extends Pick<Tpc, 'definitions'> {
  /** Names its folders. */
  readonly id: string;
  readonly title: string;
  /** Those that were asked for. */
  readonly queries: readonly CheckedQuery[];
  /** What a user who knew the queries would declare for a table. */
  readonly tunedLayout?: (table: string) => string;
}

export const QUERY_COUNTS = {
  tpch: tpch.QUERY_NUMBERS.length,
  tpcds: tpcds.QUERY_NUMBERS.length,
  weblog: WEBLOG_QUERIES.length,
  events: 1,
};

/** Each large table's DISTKEY and SORTKEY. */
const TPCH_KEYS = {
  customer: ['c_custkey', 'c_custkey'],
  lineitem: ['l_orderkey', 'l_shipdate'],
  orders: ['o_orderkey', 'o_orderdate'],
  part: ['p_partkey', 'p_partkey'],
  partsupp: ['ps_partkey', 'ps_partkey'],
  supplier: ['s_suppkey', 's_suppkey'],
};

const TPCDS_KEYS = {
  catalog_returns: ['cr_item_sk', 'cr_returned_date_sk'],
  catalog_sales: ['cs_item_sk', 'cs_sold_date_sk'],
  inventory: ['inv_item_sk', 'inv_date_sk'],
  item: ['i_item_sk', 'i_item_sk'],
  store_returns: ['sr_item_sk', 'sr_returned_date_sk'],
  store_sales: ['ss_item_sk', 'ss_sold_date_sk'],
  web_returns: ['wr_item_sk', 'wr_returned_date_sk'],
  web_sales: ['ws_item_sk', 'ws_sold_date_sk'],
};

const layoutBy = (keys: Record<string, string[]>) => (table: string) =>
  keys[table] ? `DISTKEY (${keys[table][0]}) SORTKEY (${keys[table][1]})` : 'DISTSTYLE ALL';

function chosen({ queries }: BenchOptions, count: number, textOf: (number: number) => string) {
  const numbers = queries ?? Array.from({ length: count }, (_, at) => at + 1);
  return numbers.map((number) => ({ name: `Q${number}`, sql: textOf(number) }));
}

export async function tpchData(options: BenchOptions): Promise<Dataset> {
  const { scale, otherLiterals } = options;
  const files = tpch.loadTpch(scale);
  const texts = chosen(options, QUERY_COUNTS.tpch, (number) =>
    otherLiterals ? withOtherLiterals(number, files.query(number)) : files.query(number),
  );
  return {
    id: `tpch-sf${scale}`,
    title: `TPC-H at scale ${scale}${otherLiterals ? ' with other literals' : ''}`,
    definitions: files.definitions,
    queries: await withAnswers(files, texts),
    tunedLayout: layoutBy(TPCH_KEYS),
  };
}

export async function tpcdsData(options: BenchOptions): Promise<Dataset> {
  const files = tpcds.loadTpcds(options.scale);
  return {
    id: `tpcds-sf${options.scale}`,
    title: `TPC-DS at scale ${options.scale}`,
    definitions: files.definitions,
    queries: await withAnswers(files, chosen(options, QUERY_COUNTS.tpcds, files.query)),
    tunedLayout: layoutBy(TPCDS_KEYS),
  };
}

export async function weblogData(options: BenchOptions): Promise<Dataset> {
  const files = await weblogFiles(options.scale);
  const texts = chosen(options, QUERY_COUNTS.weblog, (number) =>
    WEBLOG_QUERIES[number - 1].replace('$allButTen', `${files.rows - 10}`),
  );
  return {
    id: `weblog-${files.rows}`,
    title: `A web log of ${files.rows.toLocaleString('en-US')} rows`,
    definitions: files.definitions,
    queries: await withAnswers(files, texts, checkWhole),
    tunedLayout: layoutBy({ hits: ['visitor_id', 'hit_at'] }),
  };
}

export async function eventsData({ scale }: BenchOptions): Promise<Dataset> {
  const files = await eventFiles(scale);
  return {
    id: `events-${files.rows}`,
    title: `The events query on ${files.rows.toLocaleString('en-US')} rows`,
    definitions: files.definitions,
    queries: await withAnswers(files, [{ name: 'Events', sql: EVENTS_QUERY }]),
  };
}
