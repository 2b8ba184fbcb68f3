import type { SecretOption } from './ast.ts';
import type { Attach, AttachStatement } from './ast-attach.ts';
import { parseIfExists } from './parse-create.ts';
import { parseSecretOption } from './parse-secret.ts';
import type { Parser } from './parser.ts';

/** ATTACH, DETACH, SHOW DATABASES or SHOW SCHEMAS, if one of them is next. */
export function parseAttachStatement(parser: Parser): AttachStatement | undefined {
  if (parser.accept('attach')) return parseAttach(parser);
  if (parser.accept('detach')) {
    if (parser.atName(1)) parser.accept('database');
    const ifExists = parser.accept('if', 'exists');
    return { kind: 'detach', name: parser.name(), ifExists };
  }
  if (parser.accept('show', 'databases')) return { kind: 'showDatabases' };
  if (!parser.accept('show', 'schemas')) return undefined;
  if (!parser.accept('from')) return { kind: 'showSchemas' };
  if (parser.atName(1)) parser.accept('database');
  return { kind: 'showSchemas', database: parser.name() };
}

function parseAttach(parser: Parser): Attach {
  const ifExists = parseIfExists(parser, parser.accept('or', 'replace'));
  parser.accept('database');
  const target = parser.string('an address or a warehouse, in single quotes');
  parser.expect('as');
  const name = parser.name();
  const options = parser.at('(') ? parser.parenthesizedList(() => parseOption(parser)) : [];
  return { kind: 'attach', name, target, options, ifExists };
}

/** An option without a value is true. */
function parseOption(parser: Parser): SecretOption {
  const isFlag = [',', ')'].includes(parser.keyword(1));
  const namesSecret = parser.at('secret') && parser.atName(1);
  if (!isFlag && !namesSecret) return parseSecretOption(parser);
  const name = parser.label();
  return { name, quoted: false, values: [isFlag ? 'true' : parser.name().text] };
}
