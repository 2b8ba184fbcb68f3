// Syntax of other engines that Shoal lacks. It is looked for only once a statement has failed to
// parse, so none of its words is reserved, and the grammar holds only what works.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { unsupported } from './errors.ts';
import { Lexer } from './lexer.ts';

/** How many tokens a pattern sees at the start of the statement, and on each side of the fault. */
const REACH = 8;

const USE_DESCRIBE = 'Use DESCRIBE.';

/**
 * A pattern reads tokens in lower case, each followed by a space. `‸` stands before the one that
 * the parser stopped at, `''` for any string, and `name` for any quoted name. `$1` in a feature is the
 * pattern's group, in capitals.
 */
const LACKING: readonly (readonly [pattern: RegExp, feature: string, hint?: string])[] = [
  // Statements
  [/^((?:re)?set (?:constraints|variable)) ‸/, '$1'],
  [/^(show) ‸?(table|view|columns|create) /, '$1 $2', USE_DESCRIBE],
  [/^(show (?:grants|external|functions|procedures?)) ‸/, '$1'],
  [/^(show (?:all|tables)) ‸(tables|like) /, '$1 $2'],
  [/^vacuum (?:full )?(?:‸\( )?‸?(analy[sz]e) /, 'VACUUM $1', 'Run VACUUM, then ANALYZE.'],
  [/^vacuum (?:full )?‸?(verbose|freeze) /, 'VACUUM $1'],
  [/^(vacuum|analy[sz]e) ‸\( /, '$1 with options in parentheses'],
  [/^(commit|rollback) ‸prepared /, '$1 PREPARED'],
  [
    /^comment on ‸(function|procedure|database|type|sequence|role|constraint|materialized) /,
    'COMMENT ON $1',
  ],
  [/^update extensions ‸/, 'UPDATE EXTENSIONS'],

  // Definitions
  [/^create .*‸(on commit|partition by|partitioned by|partition of|inherits|tablespace) /, '$1'],
  [/^create .*‸with \( /, 'WITH (option, ...)'],
  [/^create .*‸with (?:local |cascaded )?check option /, 'WITH CHECK OPTION'],
  [/^create .*\) ‸using \w+ /, "a table's access method (USING)"],
  [/^create .*table \S+ \( ‸\) /, 'a table without columns'],
  [/^(?:create|alter) .*[(,] \w+ (?:\w+ )?‸as \( /, 'a generated column'],
  [/^(?:create|alter) .* exclude ‸using /, 'an EXCLUDE constraint'],
  [/^(?:create|alter) .*‸(?:not )?(deferrable|initially) /, '$1'],
  [/^create index concurrently /, 'CREATE INDEX CONCURRENTLY'],
  [/^create index .*‸(where|include) /, '$1 in an index'],
  [/^create index .*[(,] (?:\w+ )?‸\( /, 'an index on an expression'],
  [
    /^alter table .*‸(enable|disable|attach|detach|inherit|cluster|replica|validate) /,
    'ALTER TABLE ... $1',
  ],

  // Queries
  [/(?:^| )select ‸from /, 'a SELECT without columns'],
  [/(?:select|,) \w+ ‸: /, 'an alias before its value (name: value)', 'Write value AS name.'],
  [/ as ‸'' /, 'a string as an alias', 'Quote names with ".'],
  [/ exclude ‸[\w(]|‸exclude [\w(]/, 'EXCLUDE after anything but *'],
  [/[ ‸]((?:un)?pivot) (?:\( \w+ (?:\S+ )?|\w+ )?‸|‸((?:un)?pivot) /, '$1$2'],
  [/[ ‸](match_recognize|json_table|xmltable|xmlelement|xmlparse|xmlserialize|treat) ‸?\( /, '$1'],
  [/ rows ‸from \( /, 'ROWS FROM'],
  [/ (cross|outer) ‸apply |‸(outer) apply /, '$1$2 APPLY', 'Use a LATERAL join.'],
  [/ start ‸with |‸start with | connect ‸by |‸connect by /, 'CONNECT BY', 'Use WITH RECURSIVE.'],
  [/‸using sample /, 'USING SAMPLE'],
  [/ using \( .*\) ‸as /, 'an alias for the columns of USING'],
  [/\) (?:as )?\w+ \( \w+ ‸\w+ [,()]/, 'a list of columns with types after a function'],
  [/(?:from|join) \w+ \. \w+ ‸\( /, 'a function in a schema'],
  [/ \w+ \. \w+ (?:as )?\w+ ‸at \w+ /, 'unnesting with AT', 'Use UNNEST(...) WITH ORDINALITY.'],
  [/ limit \S+ (?:% ‸|‸percent )/, 'LIMIT with a percentage'],
  [/ (order|group) by ‸\* /, '$1 BY *', 'Write ALL in place of *.'],
  [/ group by all ‸\w/, 'GROUP BY ALL with a list'],

  // Expressions
  [/ [bx] ‸'' /, "a bit string such as B'01' or X'ff'"],
  [/ '' ‸'' /, 'a string continued by another', 'Put a comma or || between them.'],
  [/[\w')] ‸(\?|@ \?) (?:[|&] )?[\w'[]/, 'an operator with ?, such as ?| or @?,'],
  [/ glob ‸|‸(?:not )?glob /, 'GLOB'],
  [/ at ‸local |‸at local /, 'AT LOCAL'],
  [/^(?!create|alter).*(?:[\w)] )(?<! is )‸not null /, 'NOT NULL as a test', 'Write IS NOT NULL.'],
  [/ in ‸[a-z_]/, 'IN without parentheses', 'For a list, write = ANY (list).'],
  [/ ‸# \d+ /, 'a column by its position, such as #1,'],
  [/ ‸[$:] [a-z_]/, 'a named parameter', 'Write $1 or ?.'],
  [/\) from (first|last) over /, 'NTH_VALUE ... FROM $1'],
  [
    / (json_(?:object|array|value|query|exists|objectagg|arrayagg)) \( .*‸(?::|value|returning|passing|absent) /,
    "the standard's syntax of $1",
  ],
  [/‸collate \( /, 'COLLATE'],
  [/ is (?:not )?‸nfk?[cd] /, 'IS NORMALIZED'],
  [/(?:::|as) \w+ ‸array /, 'ARRAY after a type', 'Write type[].'],
  [/ (?:numeric|decimal) \( \d+ , ‸- /, 'a negative scale'],
];

/** A refusal by name in place of a syntax error, if the statement uses what is listed here. */
export function nameLacking(error: unknown, sql: string): unknown {
  if (!(error instanceof ShoalError) || error.offset === undefined) return error;
  if (!['42601', '42704'].includes(error.sqlState)) return error;
  const text = aroundFault(sql, error.offset);
  for (const [pattern, feature, hint] of LACKING) {
    const groups = pattern.exec(text);
    if (!groups) continue;
    const name = feature.replace(/\$(\d)/g, (_, group) => groups[group]?.toUpperCase() ?? '');
    return unsupported(name, error.offset, hint);
  }
  return error;
}

function aroundFault(sql: string, offset: number): string {
  const before: string[] = [];
  const after: string[] = [];
  const lexer = new Lexer(sql);
  try {
    for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next()) {
      const { kind, text } = token;
      const shown = kind === 'string' ? "''" : kind === 'quoted' ? 'name' : text.slice(0, 32);
      if (token.offset < offset) before.push(`${shown} `);
      else if (after.push(`${shown} `) === REACH) break;
      if (before.length > 2 * REACH) before.splice(REACH - 1, 2, '… ');
    }
  } catch (error) {
    // The text up to a bad token is enough.
    if (!(error instanceof ShoalError)) throw error;
  }
  return `${before.join('')}‸${after.join('')}`;
}
