import { quoteText } from '../../harness/lake.ts';
import { randomCall } from './functions.ts';
import type { Random } from './random.ts';
import {
  cast,
  domainOf,
  EXACT_NUMBERS,
  FLOATS,
  INTEGERS,
  literal,
  randomValue,
  type Term,
  TYPES,
  type Type,
} from './values.ts';

export interface Subqueries {
  scalar(type: Type): Term;
  predicate(): string;
}

const COMPARISONS = ['=', '<>', '<', '<=', '>', '>=', 'IS DISTINCT FROM', 'IS NOT DISTINCT FROM'];
const PATTERN_PARTS = ['%', '%', '%', '_', 'a', 'a', 'b', 'ab', '1', 'é', '😀'];

type Option = () => Term | false;

/**
 * Random expressions over some columns, which mean the same in DuckDB and PostgreSQL and cannot
 * fail: each has exactly the type asked for, divisors are guarded, and no bound passes its type's.
 */
export class Expressions {
  constructor(
    private readonly random: Random,
    private readonly columns: readonly Term[],
    private readonly subqueries?: Subqueries,
  ) {}

  of(type: Type, depth: number): Term {
    const { random } = this;
    if (depth <= 0 || random.chance(0.2)) return this.leaf(type);
    if (this.subqueries && random.chance(0.06)) return this.subqueries.scalar(type);
    if (type === 'boolean' && random.chance(0.8)) {
      return { sql: this.predicate(depth - 1), type, max: 0 };
    }
    return random.oneOf([
      () => this.conditional(type, depth - 1),
      () => randomCall(random, this, type, depth - 1),
      ...this.options(type, depth - 1),
    ]);
  }

  /** The type of some column, so that few expressions are constant. */
  someType(): Type {
    return this.columns.length > 0 ? this.random.pick(this.columns).type : this.random.pick(TYPES);
  }

  predicate(depth: number): string {
    const { random } = this;
    if (this.subqueries && random.chance(0.15)) return `(${this.subqueries.predicate()})`;
    const type = this.someType();
    const value = () => this.of(type, depth).sql;
    const other = () => (random.chance(0.6) ? this.constant(type) : this.comparable(type, depth));
    const not = () => (random.chance(0.3) ? 'NOT ' : '');
    const inner = () => this.predicate(depth - 1);
    const predicate = random.oneOf([
      () => `${value()} ${random.pick(COMPARISONS)} ${other()}`,
      () => `${value()} ${random.pick(['<', '>=', '<>'])} ${other()}`,
      () => `${value()} IS ${random.pick(['NOT ', 'NOT ', ''])}NULL`,
      () => `${value()} ${not()}BETWEEN ${other()} AND ${other()}`,
      () => `${value()} ${not()}IN (${random.several(1, 8, () => this.constant(type)).join(', ')})`,
      () => `${value()} ${not()}IN (${value()}, ${other()})`,
      () => `${this.of('varchar', depth).sql} ${not()}LIKE ${this.pattern()}`,
      () => depth > 0 && random.several(2, 3, inner).join(' OR '),
      () => depth > 0 && `${inner()} AND ${inner()}`,
      () => depth > 0 && `NOT ${inner()}`,
      () => depth > 0 && `${inner()} IS ${not()}${random.pick(['TRUE', 'FALSE'])}`,
    ]);
    return `(${predicate})`;
  }

  /** Exact numbers of different types may meet; floats meet only their own type. */
  comparable(type: Type, depth: number): string {
    const mixes = EXACT_NUMBERS.includes(type) && this.random.chance(0.3);
    return this.of(mixes ? this.random.pick(EXACT_NUMBERS) : type, depth).sql;
  }

  private leaf(type: Type): Term {
    const { random } = this;
    const candidates = this.columns.filter((column) => column.type === type);
    if (candidates.length > 0 && random.chance(0.9)) return random.pick(candidates);
    return literal(random.chance(0.1) ? null : randomValue(random, type), type);
  }

  /** A literal as users write one beside a column. */
  private constant(type: Type): string {
    if (this.random.chance(0.04)) return literal(null, type).sql;
    const value = randomValue(this.random, type);
    return EXACT_NUMBERS.includes(type) ? `(${value})` : literal(value, type).sql;
  }

  /** Without backslashes, which escape in PostgreSQL and not in DuckDB. */
  private pattern(): string {
    return quoteText(this.random.several(1, 4, () => this.random.pick(PATTERN_PARTS)).join(''));
  }

  private conditional(type: Type, depth: number): Term {
    const [a, b] = [this.of(type, depth), this.of(type, depth)];
    const subject = this.someType();
    const sql = this.random.oneOf([
      () => `CASE WHEN ${this.predicate(depth)} THEN ${a.sql} ELSE ${b.sql} END`,
      () =>
        `CASE WHEN ${this.predicate(0)} THEN ${a.sql} WHEN ${this.predicate(0)} THEN ${b.sql} END`,
      () =>
        `CASE ${this.leaf(subject).sql} WHEN ${this.constant(subject)} THEN ${a.sql} ELSE ${b.sql} END`,
      () => `coalesce(${a.sql}, ${b.sql})`,
      () => `nullif(${a.sql}, ${b.sql})`,
    ]);
    return { sql, type, max: Math.max(a.max, b.max) };
  }

  private options(type: Type, depth: number): Option[] {
    if (INTEGERS.includes(type)) return this.integerOptions(type, depth);
    if (EXACT_NUMBERS.includes(type)) return this.decimalOptions(type, depth);
    if (FLOATS.includes(type)) return this.floatOptions(type, depth);
    if (type === 'varchar') return this.textOptions(depth);
    if (type === 'date' || type === 'timestamp') return this.timeOptions(type, depth);
    return [() => this.leaf(type)];
  }

  private numberOptions(type: Type, depth: number): Option[] {
    const operand = () => this.of(type, depth);
    const sum: Option = () => {
      const [a, b] = [operand(), operand()];
      return bounded(`(${a.sql} ${this.random.pick(['+', '-'])} ${b.sql})`, type, a.max + b.max);
    };
    const negation: Option = () => {
      const { sql, max } = operand();
      return bounded(this.random.pick([`(- ${sql})`, `abs(${sql})`]), type, max);
    };
    return [sum, sum, negation];
  }

  private product(type: Type, depth: number): Term | false {
    const [a, b] = [this.of(type, depth), this.of(type, depth)];
    return bounded(`(${a.sql} * ${b.sql})`, type, a.max * b.max);
  }

  private converted(from: readonly Type[], type: Type, depth: number): Term | false {
    const { sql, max } = cast(this.of(this.random.pick(from), depth), type);
    return bounded(sql, type, max + 1);
  }

  private integerOptions(type: Type, depth: number): Option[] {
    const { random } = this;
    const small = (sql: string, max: number) => cast({ sql, type, max }, type);
    const field = () => random.pick(['year', 'quarter', 'month', 'day', 'dow', 'doy']);
    return [
      ...this.numberOptions(type, depth),
      () => this.product(type, depth),
      () => this.converted([...EXACT_NUMBERS, ...FLOATS], type, depth),
      () => {
        const [a, b] = [this.of(type, depth), this.leaf(type)];
        const operator = random.pick(['/', '%']);
        const sql = random.pick([
          `(${a.sql} ${operator} nullif(${b.sql}, ${literal('0', type).sql}))`,
          `CASE WHEN ${b.sql} <> 0 THEN ${a.sql} ${operator} ${b.sql} END`,
        ]);
        return this.columns.includes(b) && bounded(sql, type, a.max);
      },
      () => {
        const a = this.of(type, depth);
        const b = literal(random.pick(['2', '7', '1000']), type);
        return random.chance(0.5)
          ? { sql: `(${a.sql} / ${b.sql})`, type, max: a.max / b.max }
          : { sql: `(${a.sql} % ${b.sql})`, type, max: b.max };
      },
      () => small(`length(${this.of('varchar', depth).sql})`, 20_000),
      () => {
        const from = this.of(random.pick(['date', 'timestamp']), depth);
        return small(`extract(${field()} FROM ${from.sql})`, 9999);
      },
      () => {
        const [a, b] = [this.of('date', depth), this.of('date', depth)];
        const days = cast({ sql: `${a.sql} - ${b.sql}`, type, max: a.max + b.max + 2 }, type);
        return bounded(days.sql, type, days.max);
      },
    ];
  }

  private decimalOptions(type: Type, depth: number): Option[] {
    return [
      ...this.numberOptions(type, depth),
      () => this.converted(EXACT_NUMBERS, type, depth),
      () => {
        const a = this.of('money', depth);
        const b = this.of(this.random.pick(['money', ...INTEGERS]), depth);
        // DuckDB keeps a product of 18-digit decimals in 18 digits.
        const left = a.max * b.max < 1e13 ? a.sql : `CAST(${a.sql} AS DECIMAL(38,2))`;
        const max = a.max * b.max + 1;
        return bounded(cast({ sql: `${left} * ${b.sql}`, type, max }, type).sql, type, max);
      },
    ];
  }

  /** Each is rounded correctly, so both engines get the same bits. */
  private floatOptions(type: Type, depth: number): Option[] {
    return [
      ...this.numberOptions(type, depth),
      () => this.product(type, depth),
      () => this.converted(['smallint', 'integer', 'real'], type, depth),
      () => type === 'double' && this.converted(['bigint'], type, depth),
      () => {
        const a = this.of(type, depth);
        const b = literal(this.random.pick(['3', '-2', '1.5']), type);
        return { sql: `(${a.sql} / ${b.sql})`, type, max: a.max };
      },
    ];
  }

  private textOptions(depth: number): Option[] {
    const { random } = this;
    const text = () => this.of('varchar', depth).sql;
    const term = (sql: string): Term => ({ sql, type: 'varchar', max: 0 });
    const printable: Type[] = [...EXACT_NUMBERS, 'boolean', 'date', 'timestamp'];
    return [
      () => term(`(${text()} || ${text()})`),
      () => term(`substring(${text()} FROM ${random.between(1, 3)} FOR ${random.between(0, 3)})`),
      () => term(`trim(${text()}, 'a ')`),
      () => term(cast(this.of(random.pick(printable), depth), 'varchar').sql),
    ];
  }

  private timeOptions(type: 'date' | 'timestamp', depth: number): Option[] {
    const sign = () => this.random.pick(['+', '-']);
    return [
      () => cast(this.of(type === 'date' ? 'timestamp' : 'date', depth), type),
      () => {
        const start = this.of(this.random.pick([type, 'date']), depth);
        const step = this.of(type === 'date' ? 'integer' : 'interval', depth);
        const days = type === 'date' ? step.max : 37_000;
        return bounded(`(${start.sql} ${sign()} ${step.sql})`, type, start.max + days);
      },
    ];
  }
}

function bounded(sql: string, type: Type, max: number): Term | false {
  return max < domainOf(type).limit && { sql, type, max };
}
