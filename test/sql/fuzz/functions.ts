import type { Expressions } from './expressions.ts';
import type { Random } from './random.ts';
import { cast, domainOf, type Term, type Type } from './values.ts';

/** A result's type and greatest magnitude, and a call in which `{type}` stands for an argument. */
type Template = readonly [result: Type, max: number, call: string];

const ANY_INTEGER = 2 ** 31;

/** Calls that cannot fail, and that Shoal and DuckDB both spell and mean alike. */
const TEMPLATES: readonly Template[] = [
  ['varchar', 0, 'left({varchar}, 2)'],
  ['varchar', 0, 'right({varchar}, -1)'],
  ['varchar', 0, "lpad({varchar}, 4, 'é.')"],
  ['varchar', 0, "replace({varchar}, 'a', '😀')"],
  ['varchar', 0, "translate({varchar}, 'abé', 'é')"],
  ['varchar', 0, "split_part({varchar}, 'b', 1)"],
  ['varchar', 0, 'reverse({varchar})'],
  ['varchar', 0, 'upper({varchar})'],
  ['varchar', 0, 'md5({varchar})'],
  ['varchar', 0, "concat_ws('-', {varchar}, {integer}, {date})"],
  ['varchar', 0, "regexp_replace({varchar}, '(a+)b?', '<\\1>', 'g')"],
  ['varchar', 0, "strftime({timestamp}, '%Y/%m/%d %H:%M %j %a')"],
  ['varchar', 0, '({struct}).s'],
  ['integer', ANY_INTEGER, '({struct}).i'],
  ['integer', ANY_INTEGER, '({list})[2]'],
  ['integer', ANY_INTEGER, 'TRY_CAST({bigint} AS INTEGER)'],
  ['integer', ANY_INTEGER, 'greatest({integer}, {integer})'],
  ['integer', ANY_INTEGER, '({integer} & {integer})'],
  ['smallint', 2 ** 15, 'TRY_CAST({money} AS SMALLINT)'],
  ['bigint', 12, 'len({list})'],
  ['bigint', 20_000, "strpos({varchar}, 'b')"],
  ['bigint', 4e6, "datediff('day', {date}, {date})"],
  ['bigint', 2e5, "datediff('month', {timestamp}, {timestamp})"],
  ['bigint', 60, 'extract(week FROM {date})'],
  ['bigint', 60, 'extract(minute FROM {time})'],
  ['boolean', 0, "regexp_matches({varchar}, '^a.?b|é$')"],
  ['boolean', 0, 'starts_with({varchar}, {varchar})'],
  ['boolean', 0, '(({integer}, {varchar}) IS DISTINCT FROM ({integer}, {varchar}))'],
  ['date', 3e6, 'last_day({date})'],
  ['timestamp', 3e6, "date_trunc('quarter', {timestamp})"],
  ['time', 0, 'CAST({timestamp} AS TIME)'],
  ['list', 0, '[{integer}, {integer}]'],
  ['list', 0, '({list})[2:3]'],
  ['struct', 0, "{'i': {integer}, 's': {varchar}}"],
];

export function randomCall(
  random: Random,
  input: Expressions,
  type: Type,
  depth: number,
): Term | false {
  const fitting = TEMPLATES.filter(([result]) => result === type);
  if (fitting.length === 0) return false;
  const [, max, template] = random.pick(fitting);
  const sql = template.replace(/\{(\w+)\}/g, (_, argument) => input.of(argument, depth).sql);
  // The engines give some whole numbers different widths.
  return domainOf(type).limit > 0 ? cast({ sql, type, max }, type) : { sql, type, max };
}
