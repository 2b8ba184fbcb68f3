import { defined } from '../../shared/errors/assert.ts';
import {
  clampRange,
  magnitude,
  type Range,
  rangeOfType,
  SAFE_RANGE,
  symmetricRange,
} from '../../shared/types/range.ts';
import { isNarrow } from '../../shared/types/value-class.ts';
import type { AggregateNode } from '../distribute/physical-plan.ts';
import { aggregateProperties } from '../functions/aggregates.ts';
import { singletonOf } from '../functions/scalar/constructors.ts';
import type { AggregateCall } from '../plan/plan.ts';
import type { Accumulator, AggregateStep, GroupKey } from './descriptor.ts';
import { factsOfType } from './facts.ts';
import type { Scope } from './scope.ts';
import type { Specialized } from './specialize-call.ts';

const COUNT = { class: 'int53', nullable: false, range: { min: 0n, max: SAFE_RANGE.max } } as const;

type Choice = Omit<Accumulator, 'slot'> & { readonly range?: Range };

export function specializeAggregate(node: AggregateNode, scope: Scope): AggregateStep {
  // All are specialised before any is defined, since a merge's results have its inputs' ids.
  const keyValues = node.keys.map((key) => scope.expr(key.expr));
  const choices = node.calls.map((call) => chooseAccumulator(call, node, scope));

  const keys = keyValues.map(({ term, range }, index): GroupKey => {
    const slot = scope.define([node.keys[index].column.id], { ...term, range });
    if (node.phase !== 'partial' || !range || !isNarrow(term.class)) return { slot, term };
    const { min, max } = scope.seenRange(term) ?? range;
    const size = max - min + (term.nullable ? 2n : 1n);
    return {
      slot,
      term,
      domain: { min: scope.constants.add(min), size: scope.constants.add(size) },
    };
  });

  // Calls that come to the same work, like the counts behind several averages, share a state.
  const callsByWork = new Map<string, { choice: Choice; ids: number[] }>();
  for (const [index, choice] of choices.entries()) {
    const work = JSON.stringify({ ...choice, range: undefined });
    const shared = callsByWork.get(work) ?? { choice, ids: [] };
    shared.ids.push(node.calls[index].column.id);
    callsByWork.set(work, shared);
  }
  const accumulators = [...callsByWork.values()].map(({ choice, ids }) => {
    const { range: _, ...accumulator } = choice;
    return { ...accumulator, slot: scope.define(ids, choice) };
  });
  return { kind: 'aggregate', phase: node.phase, keys, accumulators };
}

function chooseAccumulator(call: AggregateCall, node: AggregateNode, scope: Scope): Choice {
  const filter = call.filter && scope.expr(call.filter).term;
  const { name } = aggregateProperties(call.name);
  // The one accumulator of lists joins lists.
  const args = name === 'collect' ? call.args.map(singletonOf) : call.args;
  const arg = args.length > 0 ? scope.expr(args[0]) : undefined;
  if (name === 'count') {
    const matters = arg?.term.nullable || arg?.term.costly;
    return { ...COUNT, kind: 'count', input: matters ? arg?.term : undefined, filter };
  }
  const value = defined(arg, `argument of ${name}`);
  const { term: input, range } = value;
  switch (name) {
    case 'sum_of_counts':
      return { ...COUNT, kind: 'plainSum', input, filter };
    case 'min':
    case 'max':
    case 'first':
    case 'last':
      return { kind: name, class: input.class, nullable: true, range, input, filter };
    case 'bit_and':
    case 'bit_or':
    case 'bit_xor':
      return { ...factsOfType(call.column.type), kind: name, input, filter };
    case 'collect':
    case 'concat_lists':
      return { kind: 'collect', class: 'text', nullable: true, input, filter };
    case 'sum': {
      const nullable = input.nullable || filter !== undefined || node.keys.length === 0;
      return { ...chooseSum(call, value, node, scope.mayGuess), nullable, input, filter };
    }
  }
}

function chooseSum(
  { column: { type } }: AggregateCall,
  { term, range }: Specialized,
  node: AggregateNode,
  mayGuess: boolean,
): Omit<Choice, 'nullable'> {
  const allowed = rangeOfType(type);
  if (!range || !allowed) return { kind: 'plainSum', class: term.class };
  const largest = magnitude(range);
  const rowsPerGroup = node.input.rows / Math.max(node.rows, 1);
  // A value that was itself only guessed to be exact has a range that tells nothing.
  const likelyFits =
    largest >= SAFE_RANGE.max || Number(largest) * rowsPerGroup < Number.MAX_SAFE_INTEGER;
  if (mayGuess && isNarrow(term.class) && likelyFits) {
    return { kind: 'guessedSum', class: 'int53', range: SAFE_RANGE };
  }
  const bounds = clampRange(symmetricRange(largest * SAFE_RANGE.max), allowed);
  return { kind: 'wideSum', class: 'int128', type, range: bounds };
}
