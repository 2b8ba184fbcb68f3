import type { Name, SecretOption } from './ast.ts';
import type { Parser } from './parser.ts';

/** The name may be left out. */
export function parseSecretName(parser: Parser): Name {
  return parser.at('(') ? { text: '__default_s3', offset: parser.offset } : parser.name();
}

function parseValue(parser: Parser): string {
  const { kind } = parser.peek();
  if (kind !== 'string' && kind !== 'word' && kind !== 'number') {
    throw parser.unexpected('a value in single quotes');
  }
  return parser.take().text;
}

function parseOption(parser: Parser): SecretOption {
  const name = parser.label();
  const close = parser.accept('[') ? ']' : parser.accept('(') && ')';
  const quoted = parser.peek().kind === 'string';
  if (!close) return { name, quoted, values: [parseValue(parser)] };
  const values = parser.commaList(() => parseValue(parser));
  parser.expect(close);
  return { name, quoted, values };
}

/** `(TYPE s3, SCOPE ['a', 'b'], ...)` */
export function parseSecretOptions(parser: Parser): SecretOption[] {
  return parser.parenthesized(() => parser.commaList(() => parseOption(parser)));
}
