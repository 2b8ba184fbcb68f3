import { isNarrow, type ValueClass } from '../../../shared/types/value-class.ts';
import { MIRRORED } from '../../plan/comparisons.ts';
import type { Comparison } from '../../plan/expr.ts';
import type { Term, TermOf } from '../../specialize/descriptor.ts';
import { type Code, js, list, rt } from '../fragments/code.ts';
import type { Module } from '../fragments/module.ts';
import { type Columns, columnAt } from '../tuples/rows.ts';
import { constantAt } from '../values/constants.ts';
import { entryMemoOf } from '../values/evaluate.ts';

/** A predicate as a call on a `RowMask`. */
export interface MaskTest {
  /** Whether the call says if it has dropped all the rows that fail. Others always have. */
  readonly mayLeaveSome: boolean;
  call(mask: Code, module: Module): Code;
}

const INEQUALITIES: readonly Comparison[] = ['<', '<=', '>', '>='];

const fitsLanes = (valueClass: ValueClass) => isNarrow(valueClass) && valueClass !== 'int53';

/** Undefined if a mask has no such test. None can fail, so they may run before other predicates. */
export function maskTestOf(term: Term, columns: Columns): MaskTest | undefined {
  const vectorOf = (column: Term) =>
    column.op === 'column' ? columnAt(columns, column.slot).vector : undefined;
  switch (term.op) {
    case 'and':
      return rangeTest(term.args, columns);
    case 'compare':
      return rangeTest([term], columns) ?? lessTest(term, term.args.map(vectorOf));
    case 'column':
      return exact(
        (mask) => js`${mask}.keepRange(${columnAt(columns, term.slot).vector}, 1, 1, false)`,
      );
    case 'not': {
      const [inner] = term.args;
      const flags = vectorOf(inner);
      if (flags) return exact((mask) => js`${mask}.keepRange(${flags}, 0, 0, false)`);
      const vector = inner.op === 'isNull' ? vectorOf(inner.args[0]) : undefined;
      return vector && exact((mask) => js`${mask}.keepValid(${vector})`);
    }
    case 'isNull': {
      const vector = vectorOf(term.args[0]);
      return vector && exact((mask) => js`${mask}.keepNull(${vector})`);
    }
    case 'keyFilter':
    case 'in': {
      const vector = fitsLanes(term.args[0].class) ? vectorOf(term.args[0]) : undefined;
      return (
        vector && partial((mask, module) => js`${mask}.keepSet(${vector}, ${setOf(term, module)})`)
      );
    }
    case 'perEntry': {
      const { vector } = columnAt(columns, term.slot);
      return partial((mask, module) => {
        const byEntries = js`${mask}.keepEntries(${vector}, ${entryMemoOf(term, module)}.outcomesFor(${vector}))`;
        const [test] = term.args;
        const pattern = likePatternOf(test.op === 'not' ? test.args[0] : test, module);
        if (!pattern) return byEntries;
        return test.op === 'not'
          ? js`${mask}.dropMatches(${vector}, ${pattern}) || ${byEntries}`
          : js`${mask}.keepHolders(${vector}, ${pattern}.telling), ${byEntries}`;
      });
    }
    default:
      return undefined;
  }
}

const exact = (call: MaskTest['call']): MaskTest => ({ mayLeaveSome: false, call });
const partial = (call: MaskTest['call']): MaskTest => ({ mayLeaveSome: true, call });

function setOf(term: TermOf<'keyFilter' | 'in'>, { setup }: Module): Code {
  if (term.op === 'in')
    return setup.constant('listed', js`${rt.bitSetOf}(${constantAt(term.list)})`);
  const filter = js`keyFilters[${term.filter}]`;
  return js`${filter}.direct ? ${filter} : undefined`;
}

/** For a column's LIKE with a constant pattern. */
function likePatternOf(term: Term, { setup }: Module): Code | undefined {
  if (term.op !== 'call' || term.name !== 'like') return undefined;
  const [text, pattern] = term.args;
  if (text.op !== 'column' || pattern.op !== 'constant') return undefined;
  const bytes = setup.constant('pattern', js`${rt.bytesOfDatum}(${constantAt(pattern.index)})`);
  return setup.constant('like', js`new ${rt.LikePattern}(${bytes}, 0, ${bytes}.length)`);
}

interface Bound {
  readonly slot: number;
  readonly test: Comparison;
  readonly value: Code;
}

function boundOf(term: Term): Bound | undefined {
  if (term.op !== 'compare' || !term.args.every((arg) => isNarrow(arg.class))) return undefined;
  if (term.test === 'distinct' || term.test === 'notDistinct') return undefined;
  const isMirrored = term.args[0].op === 'constant';
  const [column, constant] = isMirrored ? term.args.toReversed() : term.args;
  if (column.op !== 'column' || constant.op !== 'constant') return undefined;
  const test = isMirrored ? MIRRORED[term.test] : term.test;
  return { slot: column.slot, test, value: js`Number(${constantAt(constant.index)})` };
}

/** For comparisons of one column with constants. */
function rangeTest(terms: readonly Term[], columns: Columns): MaskTest | undefined {
  const bounds = terms.flatMap((term) => boundOf(term) ?? []);
  if (bounds.length < terms.length) return undefined;
  const [{ slot }] = bounds;
  const outside = bounds.some(({ test }) => test === '<>');
  if (bounds.some((bound) => bound.slot !== slot) || (outside && bounds.length > 1))
    return undefined;
  const lows = bounds.flatMap(({ test, value }) =>
    test === '<' || test === '<=' ? [] : test === '>' ? js`${value} + 1` : value,
  );
  const highs = bounds.flatMap(({ test, value }) =>
    test === '>' || test === '>=' ? [] : test === '<' ? js`${value} - 1` : value,
  );
  return exact((mask, { setup }) => {
    const low = setup.constant('low', js`Math.max(${list(lows)})`);
    const high = setup.constant('high', js`Math.min(${list(highs)})`);
    return js`${mask}.keepRange(${columnAt(columns, slot).vector}, ${low}, ${high}, ${outside})`;
  });
}

function lessTest(
  { test, args }: TermOf<'compare'>,
  [left, right]: readonly (Code | undefined)[],
): MaskTest | undefined {
  const isAlike = args[0].class === args[1].class && fitsLanes(args[0].class);
  if (!left || !right || !isAlike || !INEQUALITIES.includes(test)) return undefined;
  const sides = test === '<' || test === '>=' ? [left, right] : [right, left];
  return exact((mask) => js`${mask}.keepLess(${list(sides)}, ${test === '<=' || test === '>='})`);
}
