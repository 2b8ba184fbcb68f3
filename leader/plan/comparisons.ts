import type { Comparison } from './expr.ts';

/** Every type is totally ordered, NaN included, so each comparison has an exact opposite. */
export const OPPOSITE: Readonly<Record<Comparison, Comparison>> = {
  '=': '<>',
  '<>': '=',
  '<': '>=',
  '<=': '>',
  '>': '<=',
  '>=': '<',
  distinct: 'notDistinct',
  notDistinct: 'distinct',
};

/** The comparison that means the same with its operands swapped. */
export const MIRRORED: Readonly<Record<Comparison, Comparison>> = {
  '=': '=',
  '<>': '<>',
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
  distinct: 'distinct',
  notDistinct: 'notDistinct',
};
