// Statements that change or remove what exists: ALTER, DROP, TRUNCATE and COMMENT.

import type { ObjectName } from './ast.ts';
import type * as ddl from './ast-ddl.ts';
import { syntaxError, unsupported } from './errors.ts';
import {
  parseColumn,
  parseColumnType,
  parseConstraint,
  parseDefault,
  parseEncoding,
  parseLayout,
} from './parse-columns.ts';
import { parseRoleName } from './parse-roles.ts';
import type { Parser } from './parser.ts';

export function parseAlter(parser: Parser, object: ddl.Alter['object']): ddl.Alter {
  const ifExists = parser.accept('if', 'exists');
  if (parser.atName(1) && parser.keyword(2) !== 'to') parser.accept('only');
  const name = parser.objectName();
  const alterations = parser.commaList(() => parseAlteration(parser));
  return { kind: 'alter', object, name, ifExists, alterations };
}

function parseAlteration(parser: Parser): ddl.Alteration {
  if (parser.accept('rename')) return parseRename(parser);
  if (parser.accept('add')) return parseAdd(parser);
  if (parser.accept('drop')) {
    const kind = parser.acceptOneOf('column', 'constraint');
    const ifExists = parser.accept('if', 'exists');
    const dropped = { ifExists, name: parser.name(), cascade: parseCascade(parser) };
    return { kind: kind === 'constraint' ? 'dropConstraint' : 'dropColumn', ...dropped };
  }
  if (parser.accept('owner', 'to')) return { kind: 'setOwner', to: parseRoleName(parser) };
  parser.refuse('ALTER TABLE APPEND', 'append');
  parser.refuse('SET SCHEMA', 'set', 'schema');
  if (!parser.accept('alter')) throw parser.unexpected('ADD, DROP, ALTER or RENAME');
  const { offset } = parser;
  const layout = parseLayout(parser);
  return parser.offset === offset ? parseAlterColumn(parser) : { kind: 'setLayout', layout };
}

function parseRename(parser: Parser): ddl.Alteration {
  if (parser.accept('to')) return { kind: 'rename', to: parseNewName(parser) };
  parser.refuse('RENAME CONSTRAINT', 'constraint');
  parser.accept('column');
  const name = parser.name();
  parser.expect('to');
  return { kind: 'renameColumn', name, to: parser.name() };
}

function parseNewName(parser: Parser) {
  const name = parser.name();
  if (!parser.at('.')) return name;
  throw syntaxError('the new name takes no schema', name.offset, 'It stays in the one it is in.');
}

function parseAdd(parser: Parser): ddl.Alteration {
  const constraint = parseConstraint(parser);
  if (constraint) return { kind: 'addConstraint', constraint };
  parser.accept('column');
  const ifNotExists = parser.accept('if', 'not', 'exists');
  const { column, constraints, layout } = parseColumn(parser);
  if (layout.distKey || layout.sortKey) {
    const hint = 'Add it, then use ALTER DISTKEY or ALTER SORTKEY.';
    throw unsupported('a DISTKEY or SORTKEY on a new column', column.name.offset, hint);
  }
  return { kind: 'addColumn', column, constraints, ifNotExists };
}

function parseAlterColumn(parser: Parser): ddl.Alteration {
  parser.accept('column');
  const name = parser.name();
  if (parser.accept('type') || parser.accept('set', 'data', 'type')) {
    const type = parseColumnType(parser);
    parser.refuse('TYPE ... USING', 'using');
    return { kind: 'setType', name, type };
  }
  if (parser.accept('set', 'default')) {
    return { kind: 'setDefault', name, value: parseDefault(parser) };
  }
  if (parser.accept('drop', 'default')) return { kind: 'setDefault', name };
  if (parser.accept('set', 'not', 'null')) return { kind: 'setNotNull', name, notNull: true };
  if (parser.accept('drop', 'not', 'null')) return { kind: 'setNotNull', name, notNull: false };
  if (parser.accept('encode'))
    return { kind: 'setEncoding', name, encoding: parseEncoding(parser) };
  throw parser.unexpected('TYPE, ENCODE, or SET or DROP with DEFAULT or NOT NULL');
}

export function parseDropObjects(parser: Parser, object: ddl.Drop['object']): ddl.Drop {
  const ifExists = parser.accept('if', 'exists');
  const names = parser.commaList((): ObjectName => {
    const { offset } = parser;
    return object === 'schema' ? { name: parser.schemaName(), offset } : parser.objectName();
  });
  return { kind: 'drop', object, names, ifExists, cascade: parseCascade(parser) };
}

export function parseCascade(parser: Parser): boolean {
  return parser.acceptOneOf('cascade', 'restrict') === 'cascade';
}

export function parseTruncate(parser: Parser): ddl.Truncate {
  parser.accept('table');
  const tables = parser.commaList(() => parser.objectName());
  parser.refuse('RESTART IDENTITY', 'restart', 'identity');
  parser.accept('continue', 'identity');
  parser.refuse('TRUNCATE ... CASCADE', 'cascade');
  parser.accept('restrict');
  return { kind: 'truncate', tables };
}

export function parseComment(parser: Parser): ddl.Comment {
  parser.expect('on');
  const target = parseCommentTarget(parser);
  parser.expect('is');
  if (parser.accept('null')) return { kind: 'comment', target, text: undefined };
  const { text } = parser.string('a quoted comment, or NULL');
  return { kind: 'comment', target, text: text || undefined };
}

function parseCommentTarget(parser: Parser): ddl.Comment['target'] {
  for (const word of ['constraint', 'database', 'index']) {
    parser.refuse(`COMMENT ON ${word.toUpperCase()}`, word);
  }
  const kind = parser.acceptOneOf('schema', 'table', 'view', 'column');
  if (!kind) throw parser.unexpected('SCHEMA, TABLE, VIEW or COLUMN');
  if (kind === 'schema') return { kind, name: parser.schemaName() };
  if (kind !== 'column') return { kind, name: parser.objectName() };
  const parts = parser.dottedName();
  const column = parts.pop();
  if (!column || parts.length === 0) throw parser.unexpected('table.column');
  return { kind, name: parser.asObjectName(parts), column };
}
