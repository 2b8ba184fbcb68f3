import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { defineField } from '../../../shared/formats/iceberg/fields.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import { decimal, isInteger, type SqlType, typeName } from '../../../shared/types/sql-type.ts';
import { Binder } from '../../bind/binder.ts';
import { emptyScope } from '../../bind/scope.ts';
import type { ColumnDefinition, Identity, TableDefinition } from '../../catalog/objects.ts';
import { someExpr } from '../../plan/walk-expr.ts';
import type { Expression, Name, TypeName } from '../../sql/ast.ts';
import type { ColumnSyntax, Written } from '../../sql/ast-ddl.ts';
import { placed, unsupported } from '../../sql/errors.ts';
import { tooLarge } from '../../sql/limits.ts';
import type { StatementContext } from '../context.ts';
import { assignmentCast } from '../dml/assign.ts';
import { checkedName } from './new-name.ts';

const MAX_TABLE_COLUMNS = 1600;

/** What Redshift takes a column's bare DECIMAL for. */
const BARE_DECIMAL = decimal(18, 0);

/** A column that has no field ids yet. */
type NewColumn = Omit<ColumnDefinition, 'id' | 'children'>;

export function checkColumnName(table: TableDefinition, name: Name): void {
  const text = checkedName(name);
  if (!table.columns.some((column) => column.name === text)) return;
  const message = `table "${table.name}" already has a column "${text}"`;
  throw new ShoalError('duplicateColumn', message, { offset: name.offset });
}

/** `offset` is where an error about the column points. */
export function withColumn(
  table: TableDefinition,
  column: NewColumn,
  offset: number,
): TableDefinition {
  const { name, type, required } = column;
  checkColumnName(table, { text: name, offset });
  if (table.columns.length >= MAX_TABLE_COLUMNS) {
    throw tooLarge('columns in a table', MAX_TABLE_COLUMNS, offset);
  }
  let { lastFieldId } = table;
  const field = defineField(name, type, required, () => ++lastFieldId);
  return { ...table, columns: [...table.columns, { ...column, ...field }], lastFieldId };
}

/** Replaces the column of the same id. */
export function withChangedColumn(
  table: TableDefinition,
  column: ColumnDefinition,
): TableDefinition {
  return { ...table, columns: table.columns.map((old) => (old.id === column.id ? column : old)) };
}

export function storedType({ type = BARE_DECIMAL, length, padded }: TypeName) {
  return { type, length, padded };
}

export async function defineColumn(
  syntax: ColumnSyntax,
  context: StatementContext,
): Promise<NewColumn> {
  const stored = storedType(syntax.type);
  const identity = identityOf(syntax, stored.type);
  const required = syntax.notNull ?? identity !== undefined;
  const column = {
    name: syntax.name.text,
    ...stored,
    required,
    identity,
    encoding: syntax.encoding,
  };
  return {
    ...column,
    default: syntax.default && (await defaultText(syntax.default, column, context)),
  };
}

/** A default is kept as text, to be evaluated at each use. It is bound now to find its mistakes. */
export async function defaultText(
  { syntax, text, offset }: Written<Expression>,
  column: NewColumn,
  context: StatementContext,
): Promise<string> {
  if (context.parameters.length > 0) throw unsupported('a parameter in a DEFAULT', offset);
  const binder = new Binder(await context.bindContext());
  const value = binder.expression(syntax, emptyScope('DEFAULT'));
  if (someExpr(value, ({ kind }) => kind === 'subquery' || kind === 'exists')) {
    throw unsupported('a subquery in a DEFAULT', offset);
  }
  try {
    assignmentCast(binder, value, { ...column, id: 0, children: [] });
  } catch (error) {
    throw placed(error, offset);
  }
  return text;
}

function identityOf({ name, identity }: ColumnSyntax, type: SqlType): Identity | undefined {
  if (!identity) return undefined;
  const { seed, step, byDefault } = identity;
  const invalid = (why: string) =>
    new ShoalError('invalidParameterValue', `identity column "${name.text}" ${why}`, {
      offset: name.offset,
    });
  const range = isInteger(type) && rangeOfType(type);
  if (!range) throw invalid('must be SMALLINT, INTEGER or BIGINT');
  if (step === 0n) throw invalid('cannot have a step of 0');
  if ([seed, step].some((number) => number < range.min || number > range.max)) {
    throw invalid(`has a seed or step out of range for ${typeName(type)}`);
  }
  return { seed: String(seed), step: String(step), byDefault };
}
