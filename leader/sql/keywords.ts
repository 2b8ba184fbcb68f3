export function wordSet(words: string): ReadonlySet<string> {
  return new Set(words.trim().split(/\s+/));
}

/** Words that are names only when quoted, after AS or after a dot. */
export const RESERVED = wordSet(`
  all and any array as asc between both case cast collate create cross desc distinct else end
  except false fetch for from full group having ilike in inner intersect into is isnull join
  lateral leading left like limit natural not notnull null offset on or order outer qualify right
  select similar some table then to trailing true union using when where window with
`);

/** The standard's functions without parentheses, which would otherwise pass for columns. */
export const UNSUPPORTED_VALUES = wordSet('current_time');

export const INTERVAL_UNITS = wordSet(`
  year years month months week weeks day days hour hours minute minutes second seconds
  millisecond milliseconds microsecond microseconds
`);

export const RARE_UNITS = wordSet('quarter quarters decade decades century centuries');

export const DML_VERBS = ['insert', 'update', 'delete', 'merge'] as const;

/** First words of statements that other engines have and Shoal lacks. */
export const UNSUPPORTED_STATEMENTS = wordSet(`
  call checkpoint cluster do export force
  import install listen load notify pivot pragma refresh reindex security
  summarize unlisten unpivot use
`);
