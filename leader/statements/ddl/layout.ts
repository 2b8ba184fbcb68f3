import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import type { Distribution, TableDefinition } from '../../catalog/objects.ts';
import type { Name } from '../../sql/ast.ts';
import type { Layout, Position } from '../../sql/ast-ddl.ts';
import { columnNamed, fieldsNamed } from '../column-names.ts';

/** What the layout leaves unsaid stays as it is. */
export function withLayout(table: TableDefinition, layout: Layout): TableDefinition {
  const sortNames = layout.sortKey?.map((key) => nameOf(table, key));
  const sortKey = sortNames ? fieldsNamed(table, sortNames) : table.sortKey;
  return { ...table, distribution: distributionOf(table, layout), sortKey };
}

function distributionOf(table: TableDefinition, { style, distKey }: Layout): Distribution {
  if (distKey) {
    if (style === undefined || style === 'key' || style === 'auto') {
      return { style: 'key', column: columnNamed(table, nameOf(table, distKey)).id };
    }
    const message = `a table with DISTSTYLE ${style.toUpperCase()} cannot have a DISTKEY`;
    throw new ShoalError('invalidTableDefinition', message, { offset: distKey.offset });
  }
  if (style !== 'key') return style ? { style } : table.distribution;
  if (table.distribution.style === 'key') return table.distribution;
  throw new ShoalError('invalidTableDefinition', 'DISTSTYLE KEY needs a DISTKEY');
}

function nameOf(table: TableDefinition, key: Name | Position): Name {
  if ('text' in key) return key;
  const { position, offset } = key;
  const column = position > 0 ? table.columns.at(position - 1) : undefined;
  if (column) return { text: column.name, offset };
  throw new ShoalError('invalidColumnReference', `there is no column ${position}`, { offset });
}
