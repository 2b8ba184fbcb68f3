import type { RankedName } from '../../../shared/task/window-spec.ts';
import {
  DOUBLE,
  isNumeric,
  isTimestamp,
  type SqlType,
  TIMESTAMP,
} from '../../../shared/types/sql-type.ts';
import { FALSE, literal, TRUE } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { callOf } from '../build-call.ts';
import { castTo, coerceTo, isUntyped } from '../coerce.ts';
import type { Heading } from '../overloads.ts';
import { listOf, listType } from '../scalar/constructors.ts';
import { RANKED_FINISHERS } from '../scalar/finishers.ts';
import { elementAt } from '../scalar/subscript.ts';
import {
  type AggregateFunction,
  type AggregateUse,
  collect,
  type Define,
  unary,
} from './definition.ts';

interface Ranking extends Pick<AggregateUse, 'findRanked'> {
  readonly value: Expr;
  readonly descending: boolean;
  /** The other arguments. */
  readonly rest: readonly Expr[];
}

/** The value is the key of WITHIN GROUP, or else the first argument. */
function rankingOf({ args, orderBy, withinGroup, findRanked }: AggregateUse): Ranking | undefined {
  const [value, ...rest] = args;
  if (!withinGroup) return value && { value, descending: false, rest, findRanked };
  if (orderBy.length !== 1) return undefined;
  return { value: orderBy[0].expr, descending: orderBy[0].descending, rest: args, findRanked };
}

/** The type of a value between two others, if there is one. */
function typeBetween(value: Expr): SqlType | undefined {
  const { type } = value;
  if (isNumeric(type) || isUntyped(value)) return DOUBLE;
  if (type.kind === 'date') return TIMESTAMP;
  return isTimestamp(type) || type.kind === 'time' || type.kind === 'interval' ? type : undefined;
}

function resultsOf(name: RankedName, ranking: Ranking, define: Define, fractions?: Expr): Expr {
  const { descending, findRanked } = ranking;
  const value = castTo(ranking.value, ranking.value.type);
  const rest = [...(fractions ? [fractions] : []), descending ? TRUE : FALSE];
  return (
    findRanked?.({ name, value, fractions, descending }) ??
    callOf(RANKED_FINISHERS[name], [collect(value, define), ...rest], listType(value.type))
  );
}

function percentiles(name: RankedName, ranking: Ranking, define: Define): Expr {
  const [wanted] = ranking.rest;
  const at = (fractions: Expr) => resultsOf(name, ranking, define, fractions);
  if (wanted.type.kind === 'list') return at(castTo(wanted, listType(DOUBLE)));
  return elementAt(at(listOf([coerceTo(wanted, DOUBLE)])), 1);
}

function continuous(ranking: Ranking, define: Define): Expr | undefined {
  const type = typeBetween(ranking.value);
  return (
    type &&
    percentiles('percentile_cont', { ...ranking, value: castTo(ranking.value, type) }, define)
  );
}

function discrete(ranking: Ranking, define: Define): Expr {
  return percentiles('percentile_disc', ranking, define);
}

function ranked(heading: Heading, others: number, bind: typeof continuous): AggregateFunction {
  return {
    ...heading,
    takesWithinGroup: true,
    bind(use, define) {
      const ranking = rankingOf(use);
      return ranking?.rest.length === others ? bind(ranking, define) : undefined;
    },
  };
}

export const PERCENTILES: readonly AggregateFunction[] = [
  ranked(
    {
      name: 'percentile_cont',
      aliases: ['quantile_cont'],
      usage: 'percentile_cont(fraction) WITHIN GROUP (ORDER BY x), quantile_cont(x, fraction)',
      summary:
        'The value that far through the order, interpolated: a DOUBLE, time, timestamp or interval. A list of fractions gives a list.',
    },
    1,
    continuous,
  ),
  ranked(
    {
      name: 'percentile_disc',
      aliases: ['quantile_disc', 'quantile'],
      usage: 'percentile_disc(fraction) WITHIN GROUP (ORDER BY x), quantile_disc(x, fraction)',
      summary: 'The first value that is at least that far through the order.',
    },
    1,
    discrete,
  ),
  unary(
    {
      name: 'median',
      usage: 'median(x)',
      summary: '`quantile_cont(x, 0.5)`, or `quantile_disc` for other types, such as text.',
    },
    (value, define, { findRanked }) => {
      const ranking = { value, descending: false, rest: [literal(0.5, DOUBLE)], findRanked };
      return continuous(ranking, define) ?? discrete(ranking, define);
    },
  ),
  ranked(
    {
      name: 'mode',
      usage: 'mode(x), mode() WITHIN GROUP (ORDER BY x)',
      summary: 'The commonest value. Of several, the first in the order.',
    },
    0,
    (ranking, define) => elementAt(resultsOf('mode', ranking, define), 1),
  ),
];
