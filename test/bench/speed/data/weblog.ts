import { definitionsOver, generateFiles, list } from './generator.ts';

const ROWS = 20_000_000;
const MONTH_MICROSECONDS = 30 * 86_400e6;

const SECTIONS = list('news|shop|video|blog|search|forum|sport|help|account|checkout|jobs|maps');
const WORDS = list(
  'best|cheap|weather|review|recipe|train|garden|laptop|football|holiday|river|coffee|winter|' +
    'bicycle|museum|kitchen|guitar|camera|harbour|lantern|café|größe|погода|天気',
);
const COUNTRIES = list('US|IN|DE|BR|GB|FR|JP|CA|ES|IT|MX|PL|NL|SE|KR|TR|AU|NG|ZA|NZ');
const BROWSERS = list('Chrome|Safari|Firefox|Edge|Opera|Crawler');
const SYSTEMS = list('Windows NT 10.0|Linux; Android 14|iPhone|Macintosh|X11; Linux x86_64');

/** A page's address. The page decides its site, and a few sites have most of the pages. */
const urlOf = (page: string, sites: number) => `'https://www.site' || zipf(${page}, 20, ${sites})
  || '.example/' || favour(${page}, 21, ${SECTIONS}) || '/' || pick(${page}, 22, ${WORDS}) || '-'
  || pick(${page}, 23, ${WORDS}) || '-' || ${page}
  || CASE WHEN below(${page}, 24, 5) = 0 THEN '?campaign=' || below(${page}, 25, 1000) ELSE '' END`;

/** In order of time. Half of the visitors and pages are drawn by Zipf's law, and the rest evenly. */
function hits(rows: number): string {
  const [visitors, pages, phrases] = [5, 4, 20].map((share) => Math.ceil(rows / share));
  const sites = 5000;
  const mixed = (k: number, bound: number) =>
    `CASE WHEN below(n, ${k}, 2) = 0 THEN zipf(n, ${k + 1}, ${bound}) ELSE below(n, ${k + 1}, ${bound}) END`;
  return `SELECT id64(n, 0) AS hit_id,
      TIMESTAMP '2025-03-01' + to_microseconds(((n + fraction(n, 1)) * ${MONTH_MICROSECONDS / rows})::BIGINT) AS hit_at,
      id64(visitor, 30) AS visitor_id,
      zipf(page, 20, ${sites})::INTEGER AS site_id,
      ${urlOf('page', sites)} AS url,
      CASE WHEN below(n, 2, 10) < 6 THEN ${urlOf('origin', sites)} END AS referrer,
      CASE WHEN below(n, 3, 8) = 0 THEN pick(phrase, 40, ${WORDS}) || ' ' || pick(phrase, 41, ${WORDS})
        || ' ' || phrase ELSE '' END AS search_phrase,
      'Mozilla/5.0 (' || favour(visitor, 31, ${SYSTEMS}) || ') ' || favour(visitor, 32, ${BROWSERS})
        || '/' || (130 - zipf(visitor, 33, 60)) || '.0' AS user_agent,
      favour(visitor, 34, ${COUNTRIES}) AS country,
      below(visitor, 35, 4294967296) AS client_ip,
      below(visitor, 36, 5) < 3 AS is_mobile,
      (CASE WHEN below(n, 4, 10) > 0 THEN 200 ELSE favour(n, 5, [304, 404, 302, 500, 403, 503]) END)::SMALLINT AS status,
      (200 + zipf(page, 26, 2000000) + below(n, 6, 100))::INTEGER AS bytes_sent,
      (1 + zipf(n, 7, 30000))::INTEGER AS duration_ms,
      CASE WHEN below(n, 8, 50) = 0 THEN (below(n, 9, 50000) * 0.01)::DECIMAL(9, 2) END AS revenue
    FROM (
      SELECT n, ${mixed(10, visitors)} AS visitor, ${mixed(12, pages)} AS page,
        zipf(n, 14, ${pages}) AS origin, zipf(n, 15, ${phrases}) AS phrase
      FROM range(${rows}) AS t(n)
    )`;
}

export async function weblogFiles(scale: number) {
  const rows = Math.round(ROWS * scale);
  const folder = await generateFiles(`weblog-${rows}`, { 'hits.parquet': hits(rows) });
  return { rows, definitions: definitionsOver(folder, { hits: 'hits.parquet' }) };
}
