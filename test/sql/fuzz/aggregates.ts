import type { Expressions } from './expressions.ts';
import type { Random } from './random.ts';
import { cast, domainOf, EXACT_NUMBERS, INTEGERS, type Term, type Type } from './values.ts';

/** A random aggregate of exactly this type, whose value does not depend on the order of rows. */
export function randomAggregate(
  random: Random,
  input: Expressions,
  rows: number,
  type: Type,
): Term {
  const call = (name: string, argument: string) => {
    const distinct = argument !== '*' && random.chance(0.2) ? 'DISTINCT ' : '';
    const filter = random.chance(0.15) ? ` FILTER (WHERE ${input.predicate(0)})` : '';
    return `${name}(${distinct}${argument})${filter}`;
  };
  const count = () => {
    const argument = random.chance(0.5) ? '*' : input.of(input.someType(), 1).sql;
    return type === 'bigint' && { sql: call('count', argument), type, max: rows };
  };
  // The engines give sums different types, so each is cast to the one asked for.
  const sum = (term: Term) => {
    const max = term.max * rows + 1;
    return max < domainOf(type).limit && cast({ sql: call('sum', term.sql), type, max }, type);
  };
  return random.oneOf([
    count,
    count,
    () => {
      const term = input.of(type, 1);
      const names = type === 'boolean' ? ['bool_and', 'bool_or'] : ['min', 'max'];
      return { ...term, sql: call(random.pick(names), term.sql) };
    },
    () => EXACT_NUMBERS.includes(type) && sum(input.of(type, 2)),
    () => type === 'huge' && sum(input.of(random.pick([...INTEGERS, 'money']), 2)),
    // Doubles add whole numbers this small exactly.
    () => type === 'double' && sum(cast(input.of('smallint', 1), type)),
  ]);
}
