const places = Array.from({ length: 64 }, (_, at) => at);
const linking = (link) => places.slice(1).map(link);

const LINKS = {
  chain: linking((at) => `t${at}.i_id = t${at - 1}.i_size`),
  star: linking((at) => `t${at}.i_id = t0.i_size`),
  clique: places.flatMap((at) => places.slice(0, at).map((to) => `t${at}.i_id = t${to}.i_id`)),
  'chain of sums that can overflow': linking((at) => `t${at}.i_id = t${at - 1}.i_size + 1`),
};

/** For each shape, a join of 64 copies of `table`, listed out of order. */
export function wideJoins(table: string): [string, string][] {
  const tables = places.map((at) => `${table} t${(at * 27) % 64}`);
  return Object.entries(LINKS).map(([shape, links]) => [
    shape,
    `SELECT count(*) FROM ${tables} WHERE ${links.join(' AND ')}`,
  ]);
}
