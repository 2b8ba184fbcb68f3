// A row is a struct of its sort keys and then its value, so that the order of rows is that of their
// bytes: a list of them can be sorted, and `min` finds the first.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BIGINT, BLOB, VARCHAR } from '../../../shared/types/sql-type.ts';
import { coalesce, FALSE, literal, TRUE } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { exprKey } from '../../plan/expr-key.ts';
import { columnsUsed } from '../../plan/walk-expr.ts';
import { callOf } from '../build-call.ts';
import { castTo, coerceTo } from '../coerce.ts';
import type { Heading } from '../overloads.ts';
import { bindCall } from '../registry.ts';
import { listOf, listType, rowOf } from '../scalar/constructors.ts';
import { LAST_FIELDS, SORT_KEY } from '../scalar/finishers.ts';
import { lastField } from '../scalar/subscript.ts';
import {
  type AggregateFunction,
  type AggregateUse,
  collect,
  type Define,
  ifPresent,
  type Ordering,
  unary,
} from './definition.ts';

function sortKey({ expr, descending, nullsFirst }: Ordering): Expr {
  if (!descending && !nullsFirst) return expr;
  const flags = [descending, nullsFirst].map((flag) => (flag ? TRUE : FALSE));
  return callOf(SORT_KEY, [expr, ...flags], BLOB);
}

function keyedRow(orderBy: readonly Ordering[], value: Expr): Expr {
  return rowOf([...orderBy.map(sortKey), value]);
}

/** With DISTINCT and no order of their own, values come ascending, as in PostgreSQL. */
function orderOf({ args: [expr], distinct, orderBy }: AggregateUse): readonly Ordering[] {
  const isImplied = distinct && orderBy.length === 0;
  return isImplied ? [{ expr, descending: false, nullsFirst: false }] : orderBy;
}

function ordersByOthers({ args: [value], orderBy }: AggregateUse): boolean {
  return orderBy.some(({ expr }) => exprKey(expr) !== exprKey(value));
}

/** The values of a list of rows, in order if there is one. */
function valuesOf(rows: Expr, orderBy: readonly Ordering[], value: Expr): Expr {
  const sorted = orderBy.length > 0 ? bindCall('list_sort', [rows]) : rows;
  return callOf(LAST_FIELDS, [sorted], listType(value.type));
}

const ARRAY_AGG: AggregateFunction = {
  takesWithinGroup: true,
  ...unary(
    {
      name: 'array_agg',
      aliases: ['list'],
      usage: 'array_agg(x [ORDER BY ...]), list(x [ORDER BY ...])',
      summary: 'The list of the values, NULLs included.',
    },
    (value, define, use) => {
      if (use.distinct && ordersByOthers(use)) {
        const message = `with DISTINCT, ${use.name} can be ordered only by its argument`;
        throw new ShoalError('invalidColumnReference', message);
      }
      const orderBy = orderOf(use);
      return valuesOf(collect(keyedRow(orderBy, value), define), orderBy, value);
    },
  ),
};

/** The list of what stands for each value that is not NULL, in order. */
function orderedPieces(use: AggregateUse, piece: Expr, define: Define): Expr {
  const orderBy = orderOf(use);
  if (orderBy.length === 0) return collect(piece, define);
  const rows = collect(ifPresent([piece], keyedRow(orderBy, piece)), define);
  const pieces = valuesOf(rows, orderBy, piece);
  return use.distinct && ordersByOthers(use) ? bindCall('list_distinct', [pieces]) : pieces;
}

function joining(heading: Heading, usualSeparator: string): AggregateFunction {
  return {
    ...heading,
    takesWithinGroup: true,
    bind(use, define) {
      if (use.args.length < 1 || use.args.length > 2) return undefined;
      const given = coerceTo(use.args[1] ?? literal(usualSeparator, VARCHAR), VARCHAR);
      const separator = coalesce(given, literal('', VARCHAR));
      const text = castTo(use.args[0], VARCHAR);
      if (columnsUsed([given]).size === 0) {
        return bindCall('array_to_string', [orderedPieces(use, text, define), separator]);
      }
      // Each value but the first follows the separator of its own row.
      const pairs = orderedPieces(use, ifPresent([text], listOf([separator, text])), define);
      const ends = [2n, -1n].map((end) => literal(end, BIGINT));
      const texts = bindCall('list_slice', [bindCall('flatten', [pairs]), ...ends]);
      return bindCall('array_to_string', [texts, literal('', VARCHAR)]);
    },
  };
}

function atExtreme(heading: Heading, extreme: 'min' | 'max'): AggregateFunction {
  return {
    ...heading,
    bind({ args }, define) {
      if (args.length !== 2) return undefined;
      const row = ifPresent(args, rowOf(args.toReversed()));
      return lastField(define(extreme, [row], row.type));
    },
  };
}

export const ORDERED: readonly AggregateFunction[] = [
  ARRAY_AGG,
  joining(
    {
      name: 'string_agg',
      aliases: ['group_concat'],
      usage: 'string_agg(x[, separator] [ORDER BY ...])',
      summary: 'The values as text, joined by the separator or else by commas.',
    },
    ',',
  ),
  joining(
    {
      name: 'listagg',
      usage: 'listagg(x[, separator]) [WITHIN GROUP (ORDER BY ...)]',
      summary: 'The same, with nothing between the values unless a separator is given.',
    },
    '',
  ),
  unary(
    {
      name: 'any_value',
      usage: 'any_value(x [ORDER BY ...])',
      summary: 'A value that is not NULL: the first, if there is an order.',
    },
    (value, define, { orderBy }) => {
      if (orderBy.length === 0) return define('first', [value], value.type);
      const row = ifPresent([value], keyedRow(orderBy, value));
      return lastField(define('min', [row], row.type));
    },
  ),
  unary(
    {
      name: 'first',
      aliases: ['arbitrary'],
      usage: 'first(x [ORDER BY ...])',
      summary: "The first row's value, even if it is NULL.",
    },
    (value, define, { orderBy }) => {
      const row = keyedRow(orderBy, value);
      return lastField(define(orderBy.length > 0 ? 'min' : 'first', [row], row.type));
    },
  ),
  unary(
    { name: 'last', usage: 'last(x [ORDER BY ...])', summary: "The last row's value." },
    (value, define, { orderBy }) => {
      const row = keyedRow(orderBy, value);
      return lastField(define(orderBy.length > 0 ? 'max' : 'last', [row], row.type));
    },
  ),
  atExtreme(
    {
      name: 'arg_min',
      aliases: ['min_by', 'argmin'],
      usage: 'arg_min(x, key), min_by(x, key)',
      summary: 'The `x` of the row with the least key, among rows where neither is NULL.',
    },
    'min',
  ),
  atExtreme(
    {
      name: 'arg_max',
      aliases: ['max_by', 'argmax'],
      usage: 'arg_max(x, key), max_by(x, key)',
      summary: 'The same for the greatest key.',
    },
    'max',
  ),
];
