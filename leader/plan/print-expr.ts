import type { Datum } from '../../shared/types/datum.ts';
import { formatDatum } from '../../shared/types/format.ts';
import { isNumeric, type SqlType, typeName } from '../../shared/types/sql-type.ts';
import type { ColumnId, Comparison, Expr } from './expr.ts';

const LISTED_VALUES = 10;

const COMPARISON_WORDS: Partial<Record<Comparison, string>> = {
  distinct: 'IS DISTINCT FROM',
  notDistinct: 'IS NOT DISTINCT FROM',
};

/** An expression much as SQL would spell it, for people to read. */
export function printExpr(expr: Expr, nameOf: (id: ColumnId) => string): string {
  const print = (part: Expr) => printExpr(part, nameOf);
  const operand = (part: Expr) =>
    binding(part) > binding(expr) ? print(part) : `(${print(part)})`;
  switch (expr.kind) {
    case 'column':
      return nameOf(expr.id);
    case 'literal':
      return printDatum(expr.value, expr.type);
    case 'call':
      if (expr.name === '[]') return `${print(expr.args[0])}[${print(expr.args[1])}]`;
      if (!isOperator(expr.name)) return `${expr.name}(${expr.args.map(print).join(', ')})`;
      if (expr.args.length === 1) return `${expr.name}${operand(expr.args[0])}`;
      return expr.args.map(operand).join(` ${expr.name} `);
    case 'cast':
      return `CAST(${print(expr.value)} AS ${typeName(expr.type)})`;
    case 'compare':
      return `${operand(expr.left)} ${COMPARISON_WORDS[expr.op] ?? expr.op} ${operand(expr.right)}`;
    case 'and':
    case 'or':
      return expr.args.map(operand).join(` ${expr.kind.toUpperCase()} `);
    case 'not':
      return `NOT ${operand(expr.value)}`;
    case 'isNull':
      return `${operand(expr.value)} IS NULL`;
    case 'case': {
      const branches = expr.branches.map((it) => `WHEN ${print(it.when)} THEN ${print(it.result)}`);
      return `CASE ${branches.join(' ')} ELSE ${print(expr.otherwise)} END`;
    }
    case 'coalesce':
      return `COALESCE(${expr.args.map(print).join(', ')})`;
    case 'in':
      return `${operand(expr.value)} IN (${printList(expr.list, expr.value.type)})`;
    case 'keyFilter':
      return `${operand(expr.value)} IN KEYS ${expr.filter}`;
    case 'subquery':
      return `${expr.mode.toUpperCase()}(${print(expr.result)})`;
    case 'exists':
      return 'EXISTS(...)';
  }
}

function isOperator(name: string): boolean {
  return !/^[\w[]/.test(name);
}

/** How tightly a node holds together. Coarser than SQL's precedence, for the reader's sake. */
function binding(expr: Expr): number {
  switch (expr.kind) {
    case 'and':
    case 'or':
      return 0;
    case 'not':
      return 1;
    case 'compare':
    case 'isNull':
    case 'in':
    case 'keyFilter':
      return 2;
    case 'call':
      return isOperator(expr.name) ? 3 : 4;
    default:
      return 4;
  }
}

function printList(list: readonly Datum[], type: SqlType): string {
  const shown = list.slice(0, LISTED_VALUES).map((value) => printDatum(value, type));
  if (list.length > LISTED_VALUES) shown.push(`and ${list.length - LISTED_VALUES} more`);
  return shown.join(', ');
}

function printDatum(value: Datum, type: SqlType): string {
  if (value === null) return 'NULL';
  if (type.kind === 'boolean') return value ? 'TRUE' : 'FALSE';
  const text = formatDatum(value, type);
  if (isNumeric(type)) return text;
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return type.kind === 'varchar' ? quoted : `${typeName(type)} ${quoted}`;
}
