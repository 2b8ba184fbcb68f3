import { timeUnitNamed } from '../../shared/types/time-unit.ts';
import { INFORMATION_SCHEMA, SYSTEM_SCHEMA } from '../catalog/objects.ts';
import type { Call, Expression, OrderItem } from './ast.ts';
import { noteCatalogRead } from './catalog-reads.ts';
import { syntaxError, unsupported } from './errors.ts';
import { wordSet } from './keywords.ts';
import { parseOrderItems } from './parse-order.ts';
import { parseOver } from './parse-window.ts';
import type { Parser } from './parser.ts';
import { Precedence } from './precedence.ts';

type Arguments = Partial<Call> & Pick<Call, 'args'>;

/** Functions whose arguments the standard separates with keywords. */
const SPECIAL_FORMS = new Map<string, (parser: Parser) => Arguments>([
  ['extract', parseExtract],
  ['make_interval', parseMakeInterval],
  ['overlay', parseOverlay],
  ['position', parsePosition],
  ['substring', parseSubstring],
  ['trim', parseTrim],
]);

const LAMBDA_FUNCTIONS = wordSet('list_apply list_filter list_reduce list_transform');

/** Redshift lets their first argument, a date part, go without quotes. */
const DATE_PART_FUNCTIONS = wordSet('dateadd datediff date_diff date_part datepart pgdate_part');

const PARTS_BESIDE_UNITS = wordSet(`
  dayofweek dayofyear dow doy dw dy epoch isodow isoyear qtrs weekday yearday
  microsec microsecs millisec millisecs millisecon timezone timezone_hour timezone_minute
`);

const INTERVAL_ARGUMENTS = ['years', 'months', 'weeks', 'days', 'hours', 'mins', 'secs'];

const TRIM_FUNCTIONS = { both: 'btrim', leading: 'ltrim', trailing: 'rtrim' } as const;

/** Takes the schema before a built-in function's name, if it is there. */
export function acceptFunctionSchema(parser: Parser): boolean {
  if (parser.keyword(1) !== '.' || parser.keyword(3) !== '(') return false;
  if (parser.at(INFORMATION_SCHEMA, '.', '_pg_expandarray'))
    return parser.accept(INFORMATION_SCHEMA, '.');
  return parser.accept(SYSTEM_SCHEMA, '.');
}

export function parseCall(parser: Parser): Call {
  parser.refuse('COLUMNS(...)', 'columns');
  const { text, offset } = parser.label();
  const name = text.toLowerCase();
  if (LAMBDA_FUNCTIONS.has(name)) throw unsupported(`a lambda, as in ${name},`, offset);
  noteCatalogRead(parser, name, offset);
  const parts = parser.parenthesized(() => (SPECIAL_FORMS.get(name) ?? parseArguments)(parser));
  const args = DATE_PART_FUNCTIONS.has(name) ? withDatePart(parts.args) : parts.args;
  const withinGroup = parser.accept('within', 'group') ? parseWithinGroup(parser) : undefined;
  const filter = parser.at('filter', '(') ? parseFilter(parser) : undefined;
  // Without OVER, IGNORE NULLS belongs to the call that this one is an argument of.
  const isOwn = parser.keyword(2) === 'over';
  const ignoreNulls = parts.ignoreNulls ?? (isOwn ? parseNullTreatment(parser) : undefined);
  const over = parseOver(parser);
  if (withinGroup && parts.orderBy) {
    throw syntaxError('a call cannot have both ORDER BY and WITHIN GROUP', offset);
  }
  return { kind: 'call', name, ...parts, args, withinGroup, filter, ignoreNulls, over, offset };
}

function parseArguments(parser: Parser): Arguments {
  if (parser.at(')')) return { args: [] };
  if (parser.accept('*')) return { args: [], star: true };
  const distinct = parser.acceptOneOf('distinct', 'all') === 'distinct' || undefined;
  const args = parser.commaList(() => parseArgument(parser));
  const early = parseNullTreatment(parser);
  const orderBy = parser.accept('order') ? parseOrderItems(parser) : undefined;
  parser.refuse('ON OVERFLOW', 'on', 'overflow');
  return { args, distinct, orderBy, ignoreNulls: early ?? parseNullTreatment(parser) };
}

function parseArgument(parser: Parser): Expression {
  const next = parser.keyword(1);
  if (next === ':=' || next === '=>') throw unsupported('a named argument', parser.offset);
  if (parser.at('lambda') && parser.atName(1)) throw unsupported('a lambda', parser.offset);
  parser.refuse('VARIADIC', 'variadic', 'array');
  return parser.expression();
}

function withDatePart(args: readonly Expression[]): readonly Expression[] {
  const [first, ...rest] = args;
  if (first?.kind !== 'column' || first.table) return args;
  const { text, offset } = first.name;
  const isPart = timeUnitNamed(text) !== undefined || PARTS_BESIDE_UNITS.has(text);
  return isPart ? [{ kind: 'string', text, offset }, ...rest] : args;
}

/** True for IGNORE NULLS. RESPECT NULLS is what happens anyway. */
function parseNullTreatment(parser: Parser): true | undefined {
  if (parser.accept('ignore', 'nulls')) return true;
  parser.accept('respect', 'nulls');
  return undefined;
}

function parseWithinGroup(parser: Parser): OrderItem[] {
  return parser.parenthesized(() => {
    parser.expect('order');
    return parseOrderItems(parser);
  });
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

/** Its arguments are usually named, as in `days => 3`. */
function parseMakeInterval(parser: Parser): Arguments {
  const { offset } = parser;
  const given = new Map<number, Expression>();
  const argument = () => {
    const name = ['=>', ':='].includes(parser.keyword(1)) ? parser.name() : undefined;
    const position = name ? INTERVAL_ARGUMENTS.indexOf(name.text) : given.size;
    if (position < 0 || position >= INTERVAL_ARGUMENTS.length || given.has(position)) {
      const message = `make_interval takes each of ${INTERVAL_ARGUMENTS.join(', ')} once at most`;
      throw syntaxError(message, name?.offset ?? parser.offset);
    }
    if (name) parser.take();
    given.set(position, parser.expression());
  };
  if (!parser.at(')')) parser.commaList(argument);
  const zero = { kind: 'number', text: '0', offset } as const;
  return { args: INTERVAL_ARGUMENTS.map((_, position) => given.get(position) ?? zero) };
}

function parseOverlay(parser: Parser): Arguments {
  const args = parser.expressions();
  if (args.length > 1) return { args };
  parser.expect('placing');
  args.push(parser.expression());
  parser.expect('from');
  args.push(parser.expression());
  if (parser.accept('for')) args.push(parser.expression());
  return { args };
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
