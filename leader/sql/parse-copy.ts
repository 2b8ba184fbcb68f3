import type { Name, NamedTable, ObjectName, Query, SelectItem } from './ast.ts';
import type { CopyOption, CopyStatement, CopyTo } from './ast-copy.ts';
import { wordSet } from './keywords.ts';
import type { Parser } from './parser.ts';
import { queryOf } from './syntax.ts';

const SWITCHES = ['on', 'off', 'true', 'false', 'preset', 'default', 'match'];
/** What follows these is never shown, so it must not be taken for the name of another option. */
const SECRETS = wordSet('credentials access_key_id secret_access_key session_token');

/** After COPY: `table [(columns)] {FROM | TO} 'path' options`, or `(query) TO 'path' options`. */
export function parseCopy(parser: Parser, offset: number): CopyStatement {
  if (parser.at('(')) {
    const query = parser.parenthesized(() => parser.query());
    parser.expect('to');
    return { kind: 'copyTo', verb: 'COPY', offset, query, ...parseFiles(parser, 'stdout') };
  }
  const table = parser.objectName();
  const columns = parser.columnNames();
  const direction = parser.acceptOneOf('from', 'to');
  if (!direction) throw parser.unexpected('FROM or TO');
  const files = parseFiles(parser, direction === 'from' ? 'stdin' : 'stdout');
  if (direction === 'from') return { kind: 'copyFrom', offset, table, columns, ...files };
  const query = selectFrom(parser, table, columns);
  return { kind: 'copyTo', verb: 'COPY', offset, query, ...files };
}

/** After UNLOAD: `('query') TO 'path' options`. */
export function parseUnload(parser: Parser, offset: number): CopyTo {
  const query = parser.parenthesized(() =>
    parser.peek().kind === 'string' ? parser.quotedQuery() : parser.query(),
  );
  parser.expect('to');
  return { kind: 'copyTo', verb: 'UNLOAD', offset, query, ...parseFiles(parser) };
}

function selectFrom(parser: Parser, table: ObjectName, columns: readonly Name[]): Query {
  const { offset } = table;
  const from: NamedTable = { kind: 'named', ...table };
  parser.references.push(from);
  const named = columns.map(
    (name): SelectItem => ({ kind: 'value', value: { kind: 'column', name, offset: name.offset } }),
  );
  const items = named.length > 0 ? named : [{ kind: 'star', offset } as const];
  return queryOf({ kind: 'select', distinct: false, items, from, offset });
}

function parseFiles(
  parser: Parser,
  stream?: 'stdin' | 'stdout',
): Pick<CopyTo, 'path' | 'usesClient' | 'options' | 'isParenthesized'> {
  parser.refuse('COPY with PROGRAM', 'program');
  const usesClient = stream !== undefined && parser.at(stream);
  if (!usesClient && parser.peek().kind !== 'string')
    throw parser.unexpected('a path in single quotes');
  const { text, offset } = parser.take();
  const options: CopyOption[] = [];
  let isParenthesized = false;
  while (parser.peek().kind !== 'end' && !parser.at(';')) {
    parser.refuse('COPY ... WHERE', 'where');
    if (parser.accept('with')) continue;
    if (parser.at('(')) {
      isParenthesized = true;
      options.push(...parser.parenthesizedList(() => parseListed(parser)));
    } else options.push(parseBare(parser));
  }
  return { path: { text, offset }, usesClient, options, isParenthesized };
}

function parseOptionName(parser: Parser): Name {
  if (parser.peek().kind !== 'word') throw parser.unexpected('an option');
  const name = parser.label();
  if (parser.at('by') || name.text === 'force') {
    return { ...name, text: `${name.text}_${parser.label().text}` };
  }
  parser.acceptOneOf('as', '=');
  if (SECRETS.has(name.text) && parser.peek().kind !== 'string') {
    throw parser.unexpected('a value in single quotes');
  }
  return name;
}

/** `FORMAT csv`, `HEADER`, `PARTITION_BY (a, b)` */
function parseListed(parser: Parser): CopyOption {
  const name = parseOptionName(parser);
  if (parser.at('(')) return { name, columns: parser.columnNames() };
  if (parser.at(',') || parser.at(')')) return { name };
  const { kind, offset } = parser.peek();
  if (kind === 'end' || kind === 'parameter' || (kind === 'symbol' && !parser.at('*'))) {
    throw parser.unexpected('a value');
  }
  const { text } = parser.take();
  return name.text === 'partition_by'
    ? { name, columns: [{ text, offset }] }
    : { name, value: text };
}

/** `FORMAT AS CSV`, `DELIMITER AS '|'`, `PARALLEL OFF`, `MAXFILESIZE 1 GB`, `PARTITION BY (a)` */
function parseBare(parser: Parser): CopyOption {
  if (parser.accept('format')) parser.accept('as');
  const name = parseOptionName(parser);
  if (name.text === 'partition_by') {
    return { name, columns: parser.at('(') ? parser.columnNames() : [parser.name()] };
  }
  const { kind } = parser.peek();
  if (kind === 'string') return { name, value: withoutEscapes(parser.take().text) };
  if (kind === 'number') {
    return { name, value: parser.take().text + (parser.acceptOneOf('kb', 'mb', 'gb') ?? '') };
  }
  if (name.text === 'encoding') return { name, value: parser.label().text };
  return { name, value: parser.acceptOneOf('*', ...SWITCHES) };
}

/** In Redshift's strings, `\t` is a tab, `\001` a control character and `\\` one backslash. */
function withoutEscapes(text: string): string {
  return text.replace(/\\(?:[\\t]|[01]?[0-7]{1,2})/g, ([, ...rest]) => {
    const code = rest.join('');
    return code === '\\' ? code : String.fromCharCode(code === 't' ? 9 : Number.parseInt(code, 8));
  });
}
