import type { Vacuum } from './ast-vacuum.ts';
import type { Parser } from './parser.ts';

/** After VACUUM: `[FULL | SORT ONLY | DELETE ONLY | REINDEX | RECLUSTER] [table] [TO n PERCENT] [BOOST]` */
export function parseVacuum(parser: Parser): Vacuum {
  const deletes = !parser.accept('sort', 'only');
  const sorts = !(deletes && parser.accept('delete', 'only'));
  if (sorts && deletes) parser.acceptOneOf('full', 'reindex', 'recluster');
  const isNamed = parser.atName() && !parser.at('to') && !parser.at('boost');
  const table = isNamed ? parser.objectName() : undefined;
  const percent = parser.accept('to') ? parsePercent(parser) : 100;
  parser.accept('boost');
  return { kind: 'vacuum', table, sorts, deletes, percent };
}

function parsePercent(parser: Parser): number {
  const { kind, text } = parser.peek();
  if (kind !== 'number' || !/^\d+$/.test(text) || Number(text) > 100) {
    throw parser.unexpected('a whole number from 0 to 100');
  }
  parser.take();
  parser.expect('percent');
  return Number(text);
}
