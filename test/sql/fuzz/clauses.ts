import type { Random } from './random.ts';
import type { Relation } from './tables.ts';
import type { Term } from './values.ts';

const DIRECTIONS = ['', '', ' DESC', ' DESC', ' NULLS FIRST', ' DESC NULLS LAST'];

export function orderBy(random: Random, keys: readonly Term[]): string {
  const items = random.shuffled(keys).map(({ sql }) => sql + random.pick(DIRECTIONS));
  return items.length > 0 ? ` ORDER BY ${items.join(', ')}` : '';
}

export function selection(keyword: string, items: readonly Term[], from: Relation): Relation {
  return {
    sql: `${keyword} ${items.map(({ sql }, i) => `${sql} AS c${i}`).join(', ')}${from.sql}`,
    columns: items.map((item, i) => ({ ...item, sql: `c${i}` })),
    rows: Math.max(from.rows, 1),
  };
}
