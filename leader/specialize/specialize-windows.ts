import { defined } from '../../shared/errors/assert.ts';
import {
  type CallSpec,
  mapWindowOperands,
  type WindowCall,
  type WindowOrder,
  type WindowSpec,
} from '../../shared/task/window-spec.ts';
import { rangeOfType, SAFE_RANGE } from '../../shared/types/range.ts';
import { isNarrow } from '../../shared/types/value-class.ts';
import { positionOf, sortKeysOf, unstack, type WindowNode } from '../distribute/physical-plan.ts';
import type { Column } from '../plan/expr.ts';
import type { Window } from '../plan/plan.ts';
import { type Facts, factsOfType, PLACE_FACTS, unionFacts } from './facts.ts';

interface SpecializedWindows {
  readonly specs: readonly WindowSpec[];
  /** The saved columns, and then those of each window's calls. */
  readonly columns: readonly Column[];
  readonly facts: readonly Facts[];
}

export function specializeWindows(
  top: WindowNode,
  saved: readonly Facts[],
  mayGuess: boolean,
): SpecializedWindows {
  const { read, windows } = unstack(top);
  const columns = [...read.save.columns];
  const facts = [...saved];
  const specs = windows.map((window) => {
    const calls = window.calls.map(({ column, ...byId }): CallSpec => {
      const call = {
        ...mapWindowOperands(byId, (id) => positionOf(columns, id)),
        type: column.type,
      };
      const result = factsOfCall(call, facts, mayGuess);
      columns.push(column);
      facts.push(result);
      return { ...call, class: result.class };
    });
    return { ...windowOrderOf(window, columns), calls, isSorted: window.isSorted };
  });
  return { specs, columns, facts };
}

export function windowOrderOf(
  { partitionBy, orderBy, top, withTies }: Pick<Window, keyof WindowOrder>,
  columns: readonly Column[],
): WindowOrder {
  return {
    partitionBy: partitionBy.map((id) => positionOf(columns, id)),
    orderBy: sortKeysOf(orderBy, columns),
    top,
    withTies,
  };
}

function factsOfCall(
  call: WindowCall & Pick<Column, 'type'>,
  facts: readonly Facts[],
  mayGuess: boolean,
): Facts {
  switch (call.name) {
    case 'row_number':
    case 'rank':
    case 'dense_rank':
    case 'count':
      return PLACE_FACTS;
    case 'ntile':
      return { ...PLACE_FACTS, nullable: facts[call.buckets].nullable };
    case 'percent_rank':
    case 'cume_dist':
      return { class: 'float64', nullable: false };
    case 'lag':
    case 'lead':
      return { ...unionFacts([facts[call.value], facts[call.otherwise]]), nullable: true };
    case 'bit_and':
    case 'bit_or':
    case 'bit_xor':
    case 'collect':
    case 'percentile_cont':
    case 'percentile_disc':
    case 'mode':
      return factsOfType(call.type);
    case 'sum': {
      const range = rangeOfType(call.type);
      if (!range) return factsOfType(call.type);
      return mayGuess && isNarrow(facts[defined(call.value, 'argument')].class)
        ? { class: 'int53', nullable: true, range: SAFE_RANGE }
        : { class: 'int128', nullable: true, range };
    }
    default:
      return { ...facts[defined(call.value, 'argument')], nullable: true };
  }
}
