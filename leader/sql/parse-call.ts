import type { Call, Expression } from './ast.ts';
import { unsupported } from './errors.ts';
import type { Parser } from './parser.ts';
import { Precedence } from './precedence.ts';

type Arguments = Partial<Call> & Pick<Call, 'args'>;

/** Functions whose arguments the standard separates with keywords. */
const SPECIAL_FORMS = new Map<string, (parser: Parser) => Arguments>([
  ['extract', parseExtract],
  ['position', parsePosition],
  ['substring', parseSubstring],
  ['trim', parseTrim],
]);

const UNSUPPORTED_FUNCTIONS = new Map([
  ['try_cast', 'TRY_CAST'],
  ['unnest', 'UNNEST'],
  ['row', 'a row value such as ROW(a, b)'],
  ['list_value', 'a list constructor'],
  ['struct_pack', 'a struct constructor'],
  ['map', 'a map constructor'],
]);

const TRIM_FUNCTIONS = { both: 'btrim', leading: 'ltrim', trailing: 'rtrim' } as const;

export function parseCall(parser: Parser): Call {
  const feature = UNSUPPORTED_FUNCTIONS.get(parser.keyword());
  if (feature) throw unsupported(feature, parser.offset);
  const { text, offset } = parser.label();
  const name = text.toLowerCase();
  const parts = parser.parenthesized(() => (SPECIAL_FORMS.get(name) ?? parseArguments)(parser));
  parser.refuse('WITHIN GROUP', 'within', 'group');
  const filter = parser.at('filter', '(') ? parseFilter(parser) : undefined;
  if (parser.at('over') && (parser.keyword(1) === '(' || parser.atName(1))) {
    throw unsupported('a window function (OVER)', offset);
  }
  return { kind: 'call', name, ...parts, filter, offset };
}

function parseArguments(parser: Parser): Arguments {
  if (parser.at(')')) return { args: [] };
  if (parser.accept('*')) return { args: [], star: true };
  const distinct = parser.acceptOneOf('distinct', 'all') === 'distinct' || undefined;
  const args = parser.expressions();
  parser.refuse('ORDER BY inside an aggregate', 'order', 'by');
  parser.refuse('IGNORE NULLS', 'ignore', 'nulls');
  return { args, distinct };
}

function parseFilter(parser: Parser): Expression {
  parser.expect('filter');
  return parser.parenthesized(() => {
    parser.accept('where');
    return parser.expression();
  });
}

function parseExtract(parser: Parser): Arguments {
  const { text, offset } = parser.peek().kind === 'string' ? parser.take() : parser.name();
  parser.expect('from');
  const args = [{ kind: 'string', text, offset } as const, parser.expression()];
  return { name: 'date_part', label: 'extract', args };
}

function parsePosition(parser: Parser): Arguments {
  const needle = parser.expression(Precedence.membership);
  parser.expect('in');
  return { name: 'strpos', label: 'position', args: [parser.expression(), needle] };
}

function parseSubstring(parser: Parser): Arguments {
  const { offset } = parser;
  const args = parser.expressions();
  if (args.length > 1) return { args };
  let start = parser.accept('from') ? parser.expression() : undefined;
  const length = parser.accept('for') ? [parser.expression()] : [];
  start ??= parser.accept('from') ? parser.expression() : undefined;
  if (!start && length.length === 0) throw parser.unexpected('FROM, FOR or ","');
  return { args: [...args, start ?? { kind: 'number', text: '1', offset }, ...length] };
}

function parseTrim(parser: Parser): Arguments {
  const name = TRIM_FUNCTIONS[parser.acceptOneOf('both', 'leading', 'trailing') ?? 'both'];
  const leading = parser.at('from') ? [] : parser.expressions();
  return { name, args: parser.accept('from') ? [...parser.expressions(), ...leading] : leading };
}
