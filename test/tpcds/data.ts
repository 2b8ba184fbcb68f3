import { loadTpc, type Tpc } from '../tpc/data.ts';

export const QUERY_NUMBERS = Array.from({ length: 99 }, (_, i) => i + 1);

export function loadTpcds(scale: number): Tpc {
  const tpcds = loadTpc('tpcds', scale);
  // DuckDB reserves the word that query 90 has for an alias.
  return { ...tpcds, query: (number) => tpcds.query(number).replace(/\) at,/i, ') "at",') };
}
