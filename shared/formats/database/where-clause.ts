import type { Ordering } from '../../pruning/predicate.ts';
import { valueAt } from '../../pruning/sorted-values.ts';
import type { SortedValues, Value } from '../../pruning/zone.ts';
import { bindValue } from '../../remote/dialects.ts';
import {
  type Dialect,
  MAX_PARAMETERS,
  type Operand,
  type Parameter,
  type RemoteColumn,
} from '../../remote/remote.ts';
import { compareDatums } from '../../types/compare.ts';
import { containsRange, rangeOfType } from '../../types/range.ts';
import type { SqlType } from '../../types/sql-type.ts';
import type { Condition, PatternTest } from './scan-spec.ts';

/** Of all the values together. MySQL takes a statement in one packet, which may be held to 4 MiB. */
const MAX_VALUE_BYTES = 3 << 20;
/** What the protocols add to each, or a number's size. */
const BYTES_PER_VALUE = 8;
/** Not a backslash, whose meaning in a string depends on the server's settings. */
const ESCAPE = '!';

/** SQL that holds for every row that a condition does. Undefined stands for TRUE. */
type Superset = string | undefined;

/** Writes conditions as another database's SQL, and leaves out what would mean something else there. */
export class WhereClause {
  readonly parameters: Parameter[] = [];
  /** Whether what has been written holds for no more rows than the conditions do. */
  isExact = true;
  /** By parameter, the size of all up to it. */
  private readonly bytesUpTo: number[] = [];

  /** `wantsExact` is worth a second test beside one that an index serves. */
  constructor(
    private readonly dialect: Dialect,
    private readonly columns: readonly RemoteColumn[],
    private readonly wantsExact: boolean,
  ) {}

  /** Results must stand in the statement in the order in which they were written. */
  write(condition: Condition): Superset {
    if (condition.kind === 'and') {
      const parts = condition.args.flatMap((arg) => this.write(arg) ?? []);
      return parts.length > 0 ? parts.join(' AND ') : undefined;
    }
    const sql = this.attempt(() => this.writePart(condition));
    if (sql === undefined) this.isExact = false;
    return sql;
  }

  /** Takes back the values of what came to nothing, or to more than a statement can carry. */
  private attempt(write: () => Superset): Superset {
    const { parameters, bytesUpTo } = this;
    const before = parameters.length;
    const sql = write();
    for (const parameter of parameters.slice(bytesUpTo.length)) {
      bytesUpTo.push((bytesUpTo.at(-1) ?? 0) + sizeOf(parameter));
    }
    const fits = parameters.length <= MAX_PARAMETERS && (bytesUpTo.at(-1) ?? 0) <= MAX_VALUE_BYTES;
    if (sql !== undefined && fits) return sql;
    parameters.length = bytesUpTo.length = before;
    return undefined;
  }

  private writePart(condition: Condition): Superset {
    if (condition.kind === 'opaque') return undefined;
    if ('args' in condition) return this.either(condition.args);
    const { column: place, factor = 1n } = condition.term;
    if (factor !== 1n) return undefined;
    const column = this.columns[place];
    switch (condition.kind) {
      case 'isNull':
        return column.exact && `${column.exact.sql} IS NULL`;
      case 'isNotNull':
        return column.exact && `${column.exact.sql} IS NOT NULL`;
      case 'compare':
        return this.compare(column, condition.op, condition.value);
      case 'in':
        return this.among(column, distinctOfType(condition.values, column.type));
      case 'notIn':
        return this.list(
          column,
          column.exact,
          'NOT IN',
          distinctOfType(condition.values, column.type),
        );
      case 'like':
      case 'notLike':
        return this.like(column, condition);
    }
  }

  private either(args: readonly Condition[]): Superset {
    if (args.length === 0) return 'FALSE';
    const parts = args.map((arg) => this.write(arg));
    return parts.includes(undefined) ? undefined : `(${parts.join(' OR ')})`;
  }

  private compare({ exact, type }: RemoteColumn, op: Ordering, value: Value): Superset {
    if (!exact || !isOfType(value, type)) return undefined;
    const bound = bindValue(this.dialect, exact, value, type, this.parameters);
    return bound && `${exact.sql} ${op} ${bound}`;
  }

  private among(column: RemoteColumn, values: readonly Value[]): Superset {
    const { key, exact } = column;
    const exactly = () => this.list(column, exact, 'IN', values);
    const byKey = this.list(column, key, 'IN', values);
    if (byKey === undefined) return exactly();
    if (key?.isExact) return byKey;
    const narrowed = this.wantsExact ? exactly() : undefined;
    if (narrowed !== undefined) return `${byKey} AND ${narrowed}`;
    this.isExact = false;
    return byKey;
  }

  /** A value that the server has no way to hold equals none of its rows, and is left out. */
  private list(
    { type }: RemoteColumn,
    operand: Operand | undefined,
    op: 'IN' | 'NOT IN',
    values: readonly Value[],
  ): Superset {
    if (!operand) return undefined;
    return this.attempt(() => {
      const bind = (value: Value) => bindValue(this.dialect, operand, value, type, this.parameters);
      const bound = values.flatMap((value) => bind(value) ?? []);
      // Such an operand cannot be given all that its column can hold.
      if (operand.text === 'ascii' && bound.length < values.length) return undefined;
      if (bound.length > 0) return `${operand.sql} ${op} (${bound.join(', ')})`;
      return op === 'IN' ? 'FALSE' : `${operand.sql} IS NOT NULL`;
    });
  }

  /** The server may match bytes, where `_` would stand for a part of a character. So `%` is sent. */
  private like({ exact, type }: RemoteColumn, { kind, pattern }: PatternTest): Superset {
    let isLoosened = false;
    const sent = pattern.replace(/\\(.)|[_!]/gsu, (sign, escaped: string = sign) => {
      if (sign !== '_') return `%_${ESCAPE}`.includes(escaped) ? ESCAPE + escaped : escaped;
      isLoosened = true;
      return '%';
    });
    if (!exact || (isLoosened && kind === 'notLike')) return undefined;
    if (isLoosened) this.isExact = false;
    const bound = bindValue(this.dialect, exact, sent, type, this.parameters);
    return bound && `${exact.sql} ${kind === 'like' ? '' : 'NOT '}LIKE ${bound} ESCAPE '${ESCAPE}'`;
  }
}

function sizeOf(parameter: Parameter): number {
  const isFixed = parameter === null || typeof parameter === 'number';
  return BYTES_PER_VALUE + (isFixed ? 0 : Buffer.byteLength(parameter));
}

/** A literal or a join's key may be of a wider type than the column that it meets. */
function isOfType(value: Value, type: SqlType): boolean {
  if (typeof value === 'number')
    return type.kind !== 'real' || Object.is(Math.fround(value), value);
  const range = rangeOfType(type);
  return typeof value !== 'bigint' || !range || containsRange(range, { min: value, max: value });
}

function distinctOfType(sorted: SortedValues, type: SqlType): Value[] {
  const values = Array.from({ length: sorted.length }, (_, at) => valueAt(sorted, at));
  return values.filter(
    (value, at) =>
      isOfType(value, type) && (at === 0 || compareDatums(values[at - 1], value) !== 0),
  );
}
