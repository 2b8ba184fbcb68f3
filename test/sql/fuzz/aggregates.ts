import type { Expressions } from './expressions.ts';
import type { Random } from './random.ts';
import { cast, domainOf, EXACT_NUMBERS, INTEGERS, type Term, type Type } from './values.ts';

/** Where an aggregate stands, and what it may do there. */
interface Place {
  readonly over: string;
  readonly collects: boolean;
  readonly distinct: boolean;
}

const IN_GROUP: Place = { over: '', collects: true, distinct: true };

/** A random aggregate of exactly this type, whose value does not depend on the order of rows. */
export function randomAggregate(
  random: Random,
  input: Expressions,
  rows: number,
  type: Type,
  place = IN_GROUP,
): Term {
  const call = (name: string, argument: string) => {
    const distinct = argument !== '*' && place.distinct && random.chance(0.2) ? 'DISTINCT ' : '';
    const filter = random.chance(0.15) ? ` FILTER (WHERE ${input.predicate(0)})` : '';
    return `${name}(${distinct}${argument})${filter}${place.over}`;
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
    () => {
      const { sql } = input.of(type, 0);
      const order = `${sql}${random.pick(['', ' DESC'])}`;
      const isSmall = rows <= 300 && place === IN_GROUP && type === 'varchar';
      return isSmall && { sql: call('string_agg', `${sql}, '|' ORDER BY ${order}`), type, max: 0 };
    },
    () => {
      const term = input.of(type, 1);
      const order = `${term.sql}${random.pick(['', ' DESC', ' NULLS FIRST'])}`;
      const element = `(${call('array_agg', `${term.sql} ORDER BY ${order}`)})[${random.pick([1, 2, -1])}]`;
      return place === IN_GROUP && { ...term, sql: element };
    },
    () => {
      const term = input.of(type, 1);
      const share = random.pick(['0', '0.25', '0.5', '1']);
      const fits = place.collects && EXACT_NUMBERS.includes(type);
      return fits && { ...term, sql: call('quantile_disc', `${term.sql}, ${share}`) };
    },
    () => {
      const term = input.of('smallint', 1);
      const median = call('median', cast(term, 'double').sql);
      return type === 'double' && place.collects && { sql: median, type, max: term.max };
    },
    () => {
      const term = input.of(type, 1);
      const sql = call(`bit_${random.pick(['and', 'or', 'xor'])}`, term.sql);
      return INTEGERS.includes(type) && { sql, type, max: 2 * term.max + 2 };
    },
    // Doubles add whole numbers this small exactly.
    () => type === 'double' && sum(cast(input.of('smallint', 1), type)),
  ]);
}
