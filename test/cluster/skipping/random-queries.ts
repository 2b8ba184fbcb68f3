import { quoteText } from '../../harness/lake.ts';
import type { Random } from '../../sql/fuzz/random.ts';
import { COLUMNS, ROWS } from './events.ts';

export const NAMES = [...Object.keys(COLUMNS), 'part'];

/** Mostly a value that some row has. */
function literal(name: string, random: Random): string {
  if (name === 'part') return `${random.below(4)}`;
  const id = random.chance(0.2) ? 701 * random.below(25) : random.below(ROWS * 1.1);
  const value = COLUMNS[name][1](id);
  if (value === null) return literal(name, random);
  if (name === 'x') return `'${value}'::DOUBLE`;
  return typeof value === 'string' ? quoteText(value) : `${value}`;
}

export function condition(random: Random, depth = 0): string {
  const name = random.pick(NAMES);
  const value = () => literal(name, random);
  const inner = () => condition(random, depth + 1);
  const from = random.below(ROWS);
  return random.oneOf([
    () => `e.${name} = ${value()}`,
    () => `e.${name} ${random.pick(['<', '<=', '>', '>=', '<>', 'IS DISTINCT FROM'])} ${value()}`,
    () => `e.${name} ${random.pick(['IN', 'IN', 'NOT IN'])} (${random.several(1, 6, value)})`,
    () => `e.${name} IS ${random.pick(['', 'NOT'])} NULL`,
    () => `e.id BETWEEN ${from} AND ${from + random.below(1500)}`,
    () => `e.note LIKE '%${random.between(1000, 9999)} %'`,
    () => depth < 2 && `(${inner()} AND ${inner()})`,
    () => depth < 2 && `(${inner()} OR ${inner()})`,
    () => depth < 2 && `NOT (${inner()})`,
  ]);
}

function keys(name: string, random: Random): string {
  const values = random.several(1, 12, () => `(${literal(name, random)})`);
  return random.chance(0.5)
    ? `(VALUES ${values}, (NULL)) AS k(key)`
    : `(SELECT ${name} AS key FROM events WHERE code < ${random.below(900)}) AS k`;
}

const SUMMARY = `count(*), sum(e.id), max(e.wide), sum(e.runs), min(e.x), max(e.word), max(e.tag),
  sum(e.code), count(e.note), sum(length(e.note) * e.id), sum(e.part)`;

export function filterQuery(random: Random): string {
  return `SELECT ${SUMMARY} FROM events e WHERE ${condition(random)}`;
}

export function joinQuery(random: Random): string {
  const name = random.pick(NAMES);
  const join = `${keys(name, random)} ${random.pick(['', 'LEFT'])} JOIN events e ON e.${name} = k.key`;
  return random.oneOf([
    () => `SELECT ${SUMMARY} FROM ${join}`,
    () => `SELECT ${SUMMARY} FROM ${join} AND ${condition(random)}`,
    () => `SELECT ${SUMMARY}, max(f.note) FROM ${join} JOIN events f ON f.id = e.code % ${ROWS}`,
  ]);
}

export function topQuery(random: Random): string {
  const key = () =>
    `${random.pick(NAMES)} ${random.pick(['ASC', 'DESC'])} NULLS ${random.pick(['FIRST', 'LAST'])}`;
  const where = random.chance(0.3) ? `WHERE ${condition(random)}` : '';
  return `SELECT ${NAMES} FROM events e ${where} ORDER BY ${random.several(1, 2, key)}
    LIMIT ${random.pick([1, 3, 40])} OFFSET ${random.pick([0, 0, 5])}`;
}
