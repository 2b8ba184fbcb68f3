import type { CreateSecret, SecretOption } from './ast.ts';
import type { Parser } from './parser.ts';

function parseValue(parser: Parser): string {
  const { kind } = parser.peek();
  if (kind !== 'string' && kind !== 'word' && kind !== 'number') {
    throw parser.unexpected('a value in single quotes');
  }
  return parser.take().text;
}

export function parseSecretOption(parser: Parser): SecretOption {
  const name = parser.label();
  const close = parser.accept('[') ? ']' : parser.accept('(') && ')';
  const quoted = parser.peek().kind === 'string';
  if (!close) return { name, quoted, values: [parseValue(parser)] };
  const values = parser.commaList(() => parseValue(parser));
  parser.expect(close);
  return { name, quoted, values };
}

/** `name (TYPE s3, SCOPE ['a', 'b'], ...)`. The name may be left out. */
export function parseSecret(parser: Parser): Pick<CreateSecret, 'name' | 'options'> {
  const { offset } = parser;
  const name = parser.at('(') ? undefined : parser.name();
  const options = parser.parenthesizedList(() => parseSecretOption(parser));
  const type = options.find((option) => option.name.text.toLowerCase() === 'type')?.values[0];
  return { name: name ?? { text: unnamedSecret(type?.toLowerCase() ?? 's3'), offset }, options };
}

export function unnamedSecret(type: string): string {
  return `__default_${type}`;
}
