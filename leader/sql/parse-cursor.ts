import type { DeclareCursor, Fetch, SessionStatement } from './ast-session.ts';
import type { Parser } from './parser.ts';

type Step = Pick<Fetch, 'direction' | 'count'>;

/** DECLARE, FETCH, MOVE or CLOSE. Undefined if the statement is of another kind. */
export function parseCursor(parser: Parser): SessionStatement | undefined {
  const verb = parser.acceptOneOf('declare', 'fetch', 'move', 'close');
  if (verb === undefined) return undefined;
  if (verb === 'declare') return parseDeclare(parser);
  if (verb === 'close') {
    return { kind: 'closeCursor', name: parser.accept('all') ? undefined : parser.name() };
  }
  const step = parseStep(parser);
  parser.acceptOneOf('from', 'in');
  return { kind: verb, ...step, name: parser.name() };
}

function parseDeclare(parser: Parser): DeclareCursor {
  const name = parser.name();
  do {
    parser.refuse('a SCROLL cursor', 'scroll');
    parser.refuse('a BINARY cursor', 'binary');
  } while (parser.accept('no', 'scroll') || parser.acceptOneOf('insensitive', 'asensitive'));
  parser.expect('cursor');
  const isHeld = !parser.accept('without', 'hold') && parser.accept('with', 'hold');
  parser.expect('for');
  return { kind: 'declareCursor', name, isHeld, query: parser.query() };
}

function parseStep(parser: Parser): Step {
  // A cursor may be called `next`.
  const isLastWord = parser.peek(1).kind === 'end' || parser.keyword(1) === ';';
  if (isLastWord || parser.accept('next')) return { direction: 'forward', count: 1 };
  if (parser.accept('prior')) return { direction: 'forward', count: -1 };
  if (parser.accept('first')) return { direction: 'absolute', count: 1 };
  if (parser.accept('last')) return { direction: 'absolute', count: -1 };
  const word = parser.acceptOneOf('absolute', 'relative', 'forward', 'backward');
  if (word === 'absolute' || word === 'relative') {
    return { direction: word, count: parseCount(parser) };
  }
  const hasCount = parser.peek().kind === 'number' || parser.at('-') || parser.at('+');
  const count = parser.accept('all') ? Infinity : hasCount ? parseCount(parser) : 1;
  return { direction: 'forward', count: word === 'backward' ? -count : count };
}

function parseCount(parser: Parser): number {
  const sign = parser.acceptOneOf('-', '+') === '-' ? -1 : 1;
  return sign * Number(parser.digits());
}
