import type { Ordering } from './compare.ts';

/** Blanks out what stands in quotes and parentheses, so that only the outermost clauses show. */
function outermost(sql: string): string {
  let depth = 0;
  return sql.replace(/'[^']*'|"[^"]*"|[^'"]/g, (token) => {
    if (token === '(') depth++;
    const shown = depth === 0 && token.length === 1;
    if (token === ')') depth--;
    return shown ? token : '#'.repeat(token.length);
  });
}

/**
 * The output columns, by name or position, of a query's outermost ORDER BY. If it orders by anything
 * else, every column is a key: such a query must leave no ties between different rows.
 */
export function orderKeys(sql: string, names: readonly string[]): number[] {
  const clause = /\bORDER\s+BY\s+(.*?)(?:\b(?:LIMIT|OFFSET|FETCH)\b|;|$)/is.exec(outermost(sql));
  if (!clause) return [];
  const keys = clause[1].split(',').map((item) => {
    const key = item.replace(/\s(ASC|DESC|NULLS\s+(FIRST|LAST))\b/gi, '').trim();
    return /^\d+$/.test(key) ? Number(key) - 1 : names.indexOf(key);
  });
  return keys.includes(-1) ? names.map((_, column) => column) : keys;
}

/** Takes a final `LIMIT n [OFFSET m]` off a query, so that an oracle shows every row of a tie. */
export function withoutLimit(sql: string): { sql: string } & Omit<Ordering, 'keys'> {
  const clause = /\bLIMIT\s+(\d+)(?:\s+OFFSET\s+(\d+))?[\s;]*$/i.exec(sql);
  if (!clause) return { sql };
  return {
    sql: sql.slice(0, clause.index),
    limit: Number(clause[1]),
    offset: Number(clause[2] ?? 0),
  };
}
