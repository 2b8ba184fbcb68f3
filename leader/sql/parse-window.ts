import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { FrameEdge, FrameSpec, NamedWindow, WindowSpec } from './ast.ts';
import { unsupported } from './errors.ts';
import { parseOrderItems } from './parse-order.ts';
import type { Parser } from './parser.ts';

const FRAME_UNITS = ['rows', 'range', 'groups'] as const;

/** In the order in which they lie in a partition. */
const EDGES: Record<FrameEdge['kind'], { readonly rank: number; readonly text: string }> = {
  unboundedPreceding: { rank: 0, text: 'UNBOUNDED PRECEDING' },
  preceding: { rank: 1, text: 'a preceding row' },
  currentRow: { rank: 2, text: 'CURRENT ROW' },
  following: { rank: 3, text: 'a following row' },
  unboundedFollowing: { rank: 4, text: 'UNBOUNDED FOLLOWING' },
};

/** OVER and its window, if they are there. Alone, `over` is an alias. */
export function parseOver(parser: Parser): WindowSpec | undefined {
  if (!parser.at('over') || (parser.keyword(1) !== '(' && !parser.atName(1))) return undefined;
  parser.take();
  if (parser.at('(')) return parseWindow(parser);
  const base = parser.name();
  return { base, partitionBy: [], orderBy: [], offset: base.offset };
}

export function parseNamedWindow(parser: Parser): NamedWindow {
  const name = parser.name();
  parser.expect('as');
  return { name, spec: parseWindow(parser) };
}

function parseWindow(parser: Parser): WindowSpec {
  const { offset } = parser;
  return parser.parenthesized(() => {
    const atClause = ['partition', ...FRAME_UNITS].includes(parser.keyword());
    const base = parser.atName() && !atClause ? parser.name() : undefined;
    const partitionBy = parser.accept('partition', 'by') ? parser.expressions() : [];
    const orderBy = parser.accept('order') ? parseOrderItems(parser) : [];
    return { base, partitionBy, orderBy, frame: parseFrame(parser), offset };
  });
}

function parseFrame(parser: Parser): FrameSpec | undefined {
  const { offset } = parser;
  const unit = parser.acceptOneOf(...FRAME_UNITS);
  if (!unit) return undefined;
  const between = parser.accept('between');
  const start = parseEdge(parser);
  if (between) parser.expect('and');
  const end: FrameEdge = between ? parseEdge(parser) : { kind: 'currentRow' };
  checkOrder(start, end, offset);
  if (parser.at('exclude') && !parser.accept('exclude', 'no', 'others')) {
    throw unsupported('EXCLUDE in a window frame', parser.offset);
  }
  return { unit, start, end };
}

function parseEdge(parser: Parser): FrameEdge {
  if (parser.accept('unbounded', 'preceding')) return { kind: 'unboundedPreceding' };
  if (parser.accept('unbounded', 'following')) return { kind: 'unboundedFollowing' };
  if (parser.accept('current', 'row')) return { kind: 'currentRow' };
  const distance = parser.expression();
  const kind = parser.acceptOneOf('preceding', 'following');
  if (!kind) throw parser.unexpected('PRECEDING or FOLLOWING');
  return { kind, distance };
}

function checkOrder(start: FrameEdge, end: FrameEdge, offset: number): void {
  const [from, to] = [EDGES[start.kind], EDGES[end.kind]];
  const isOutside = start.kind === 'unboundedFollowing' || end.kind === 'unboundedPreceding';
  if (!isOutside && from.rank <= to.rank) return;
  const message = `a frame cannot start at ${from.text} and end at ${to.text}`;
  throw new ShoalError('windowingError', message, { offset });
}
