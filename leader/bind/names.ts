import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Name } from '../sql/ast.ts';

/** Case is ignored, unless that leaves a choice which the exact spelling settles. */
export function matchName<Item>(
  items: readonly Item[],
  name: string,
  nameOf: (item: Item) => string | undefined,
): Item[] {
  const folded = name.toLowerCase();
  const matches = items.filter((item) => nameOf(item)?.toLowerCase() === folded);
  const exact = matches.length > 1 ? matches.filter((item) => nameOf(item) === name) : matches;
  return exact.length > 0 ? exact : matches;
}

export function onlyTable<Table>(
  tables: readonly Table[],
  { text, offset }: Name,
  nameOf: (table: Table) => string,
): Table | undefined {
  const [table, other] = matchName(tables, text, nameOf);
  if (!other) return table;
  const hint = `Write "${nameOf(table)}" or "${nameOf(other)}", with the quotes.`;
  throw new ShoalError('ambiguousAlias', `table name "${text}" is ambiguous`, { offset, hint });
}
