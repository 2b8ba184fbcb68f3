import { definitionsOver, generateFiles, list } from './generator.ts';

const ROWS = 41_000_000;
const CUSTOMERS = 480_000;
const FIRST_YEAR = 2019;
const MONTHS = 84;

/** That of `shoal demo`. */
export const EVENTS_QUERY = `
  SELECT c.segment, count(*) AS purchases, sum(e.amount) AS revenue
  FROM events e JOIN customers c ON c.customer_id = e.customer_id
  WHERE e.event_type = 'purchase' AND e.month >= 7
  GROUP BY c.segment
  ORDER BY revenue DESC`;

const LABELS = {
  event_type: 'view|view|view|view|search|search|cart|purchase',
  channel: 'web|app|store|phone',
  device: 'phone|phone|laptop|tablet|television',
  system: 'Android|iOS|Windows|macOS|Linux',
  browser: 'Chrome|Chrome|Safari|Firefox|Edge',
  country: 'US|US|IN|DE|BR|GB|FR|JP',
  language: 'en|en|hi|de|pt|fr|ja',
  currency: 'USD|USD|EUR|GBP|JPY',
  payment: 'card|card|wallet|transfer|cash',
  source: 'direct|search|mail|social|partner',
  category: 'books|garden|toys|food|tools|music|sport|clothes',
  variant: 'a|b',
};

/** With the bound of each one's values. */
const INTEGERS = {
  product_id: 50_000,
  store_id: 900,
  campaign_id: 300,
  region_id: 60,
  quantity: 8,
  position: 40,
  scroll_percent: 101,
  duration_ms: 30_000,
  screen_width: 16,
  screen_height: 16,
  app_version: 25,
  retries: 3,
};

const FLAGS = ['is_first_visit', 'is_gift', 'has_coupon'];

/** 36 columns. The folders add `year` and `month`. */
function eventsOf(year: number, month: number, from: number, to: number, customers: number) {
  const columns = [
    () => 'n AS event_id',
    () =>
      `TIMESTAMP '${year}-${month}-01' + to_seconds((n - ${from}) * 28 * 86400 / ${to - from}) AS event_at`,
    (k) => `below(n, ${k}, ${customers})::INTEGER AS customer_id`,
    (k) => `id64(n / 6, ${k}) AS session_id`,
    (k) => `((100 + below(n, ${k}, 20000)) * 0.01)::DECIMAL(12, 2) AS amount`,
    (k) => `(below(n, ${k}, 30) * 0.01)::DECIMAL(4, 2) AS discount`,
    (k) => `below(n, ${k}, 1000)::DOUBLE / 1000 AS score`,
    (k) => `'/products/' || zipf(n, ${k}, 5000) AS page`,
    (k) => `CASE WHEN below(n, ${k}, 20) = 0 THEN 'SAVE' || below(n, 100, 500) END AS coupon`,
    ...Object.entries(LABELS).map(
      ([name, words]) =>
        (k) =>
          `pick(n, ${k}, ${list(words)}) AS "${name}"`,
    ),
    ...Object.entries(INTEGERS).map(
      ([name, bound]) =>
        (k) =>
          `below(n, ${k}, ${bound})::INTEGER AS "${name}"`,
    ),
    ...FLAGS.map((name) => (k) => `below(n, ${k}, 4) = 0 AS ${name}`),
  ];
  return `SELECT ${columns.map((column, k) => column(k))} FROM range(${from}, ${to}) AS t(n)`;
}

export async function eventFiles(scale: number) {
  const [rows, customers] = [ROWS, CUSTOMERS].map((count) => Math.round(count * scale));
  const queries = {
    'customers.parquet': `SELECT n::INTEGER AS customer_id, 'Customer ' || n AS name,
        pick(n, 101, ${list('consumer|consumer|small business|enterprise|education')}) AS segment,
        DATE '2010-01-01' + below(n, 102, 3000)::INTEGER AS joined
      FROM range(${customers}) AS t(n)`,
  };
  for (let file = 0; file < MONTHS; file++) {
    const [year, month] = [FIRST_YEAR + Math.floor(file / 12), (file % 12) + 1];
    const [from, to] = [file, file + 1].map((edge) => Math.round((rows * edge) / MONTHS));
    const path = `events/year=${year}/month=${month}/part-0.parquet`;
    queries[path] = eventsOf(year, month, from, to, customers);
  }
  const folder = await generateFiles(`events-${rows}`, queries);
  const globs = { events: 'events/**/*.parquet', customers: 'customers.parquet' };
  return { rows, definitions: definitionsOver(folder, globs) };
}
