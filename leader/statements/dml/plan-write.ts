import { defined } from '../../../shared/errors/assert.ts';
import type { LiveFile } from '../../../shared/formats/iceberg/model.ts';
import type { Binder } from '../../bind/binder.ts';
import { withShares } from '../../bind/common-table.ts';
import { Projections } from '../../bind/projections.ts';
import type { TableDefinition } from '../../catalog/objects.ts';
import { bucketColumn } from '../../catalog/stored-columns.ts';
import type { Transaction } from '../../catalog/transaction.ts';
import { literal, or } from '../../plan/build-expr.ts';
import type { ColumnId, Expr } from '../../plan/expr.ts';
import type { OrderKey, Plan } from '../../plan/plan.ts';
import { outputOf } from '../../plan/walk-plan.ts';
import type { DeleteTarget, InsertTarget, Numbering, Write } from '../../plan/write.ts';
import { deleteGroup, layoutOf } from './table-files.ts';

/** Makes a row of the table of some rows of the input. No input row meets two of these. */
export interface Insertion {
  /** Absent if it takes every row. */
  readonly when?: Expr;
  /** For each column, cast and checked; undefined for an identity that is to be generated. */
  readonly values: readonly (Expr | undefined)[];
  /** Whether it is the new version of a row that the statement deletes. */
  readonly replaces?: boolean;
}

/** Where a row of the table lies: an index of `files`, and a position in that file. */
export interface RowId {
  readonly files: readonly LiveFile[];
  readonly file: Expr;
  readonly position: Expr;
}

interface Deletion {
  readonly when?: Expr;
  readonly row: RowId;
  /** Whether it counts its own rows as affected, since not all have a replacement. */
  readonly counted: boolean;
  readonly refuseRepeats?: string;
}

/** By a column of the table, given its field id, or by any value of the input. */
export interface RowOrder extends Omit<OrderKey, 'column'> {
  readonly by: number | Expr;
}

/** What a statement does to a table with the rows of one plan. */
export interface RowChanges {
  readonly table: TableDefinition;
  readonly input: Plan;
  readonly insertions: readonly Insertion[];
  readonly deletion?: Deletion;
  /** For a table without a sort key. */
  readonly order?: readonly RowOrder[];
}

export interface TableWrite {
  readonly table: TableDefinition;
  /** Its query is bound, and not yet optimised. */
  readonly write: Write;
  /** For each target: whether its rows add to the number that the statement affected. */
  readonly counted: readonly boolean[];
}

export function ascendingBy(fields: readonly number[]): RowOrder[] {
  return fields.map((by) => ({ by, descending: false, nullsFirst: false }));
}

/** What planning needs of the transaction that is to take the files. */
type Store = Pick<Transaction, 'dataFolder' | 'bucketCount' | 'reserveIdentities'>;

export function planWrite(binder: Binder, transaction: Store, changes: RowChanges): TableWrite {
  return new WritePlanner(binder, transaction, changes).plan();
}

/** Computes all that the targets need in one projection, so the input is evaluated once. */
class WritePlanner {
  private readonly projections: Projections;
  /** By field id. */
  private readonly numberings = new Map<number, Numbering>();
  private reserved?: { readonly count: number; readonly first: Promise<bigint> };

  constructor(
    private readonly binder: Binder,
    private readonly transaction: Store,
    private readonly changes: RowChanges,
  ) {
    const inputIds = new Set(outputOf(changes.input).map(({ id }) => id));
    this.projections = new Projections(binder.ids, (id) => inputIds.has(id));
  }

  plan(): TableWrite {
    const { table, input, deletion } = this.changes;
    const groups = this.groupInsertions();
    const targets = [
      ...(deletion ? [this.deleteTarget(deletion)] : []),
      ...groups.map((group) => this.insertTarget(group)),
    ];
    const counted = [
      ...(deletion ? [deletion.counted] : []),
      ...groups.map(([{ replaces }]) => !(replaces && deletion?.counted)),
    ];
    const { items } = this.projections;
    const rows = this.binder.draws.hoist({ kind: 'project', input, items });
    const query = { plan: withShares(rows, this.binder.shares), output: outputOf(rows) };
    return { table, write: { query, numberings: [...this.numberings.values()], targets }, counted };
  }

  /** They share a target, and so its files, unless they are numbered or counted differently. */
  private groupInsertions(): Insertion[][] {
    const { insertions, deletion } = this.changes;
    const groups = new Map<string, Insertion[]>();
    for (const insertion of insertions) {
      const generated = insertion.values.map((value) => value === undefined);
      const key = [Boolean(insertion.replaces && deletion?.counted), ...generated].join();
      groups.set(key, [...(groups.get(key) ?? []), insertion]);
    }
    return [...groups.values()];
  }

  private deleteTarget({ when, row, refuseRepeats }: Deletion): DeleteTarget {
    const { table } = this.changes;
    const { transaction } = this;
    return {
      kind: 'delete',
      name: table.name,
      when: when && this.column(when, 'deletes'),
      folder: transaction.dataFolder(table),
      file: this.column(row.file, 'file'),
      position: this.column(row.position, 'position'),
      files: row.files.map((file) => ({
        path: file.recordedPath,
        group: deleteGroup(file, transaction.bucketCount),
      })),
      refuseRepeats,
    };
  }

  private insertTarget(group: readonly Insertion[]): InsertTarget {
    const { table } = this.changes;
    const columns = table.columns.map(({ name }, at) => {
      const value = chosenValue(group, at);
      return value ? this.column(value, name) : this.numbering(at).column.id;
    });
    const columnOf = (field: number) => columns[table.columns.findIndex(({ id }) => id === field)];
    const order = table.sortKey.length > 0 ? ascendingBy(table.sortKey) : this.changes.order;
    const key = bucketColumn(table);
    const whens = group.flatMap(({ when }) => when ?? []);
    return {
      kind: 'insert',
      name: table.name,
      when: whens.length > 0 ? this.column(or(whens), 'inserts') : undefined,
      folder: this.transaction.dataFolder(table),
      layout: layoutOf(table, ascendingFields(order ?? [])),
      columns,
      bucketing: key && { column: columnOf(key.id), count: this.transaction.bucketCount },
      order: (order ?? []).map(({ by, ...direction }) => ({
        column: typeof by === 'number' ? columnOf(by) : this.column(by, 'key'),
        ...direction,
      })),
      gathersStatistics: true,
    };
  }

  private column(expr: Expr, name: string): ColumnId {
    return this.projections.add(expr, name).id;
  }

  private numbering(at: number): Numbering {
    const { id, name, type, identity } = this.changes.table.columns[at];
    const { seed, step } = defined(identity, `identity of ${name}`);
    const numbering = this.numberings.get(id) ?? {
      column: this.binder.ids.column(name, type),
      seed: BigInt(seed),
      step: BigInt(step),
      reserve: (count: number) => this.reserve(count),
    };
    this.numberings.set(id, numbering);
    return numbering;
  }

  /** A row has one ordinal, however many identity columns it has. */
  private reserve(count: number): Promise<bigint> {
    if (this.reserved?.count !== count) {
      const first = this.transaction.reserveIdentities(this.changes.table, count);
      this.reserved = { count, first };
    }
    return this.reserved.first;
  }
}

/** Each value is computed only for the rows that it is written to, so no other can fail a check. */
function chosenValue(group: readonly Insertion[], at: number): Expr | undefined {
  const [{ when, values }] = group;
  const first = values[at];
  if (!first || !when) return first;
  if (first.kind === 'column' && group.every((each) => each.values[at] === first)) return first;
  const branches = group.map((each) => ({
    when: defined(each.when, 'condition of an insertion'),
    result: defined(each.values[at], 'value of an insertion'),
  }));
  return { kind: 'case', branches, otherwise: literal(null, first.type), type: first.type };
}

/** The leading part of an order that readers can use. */
function ascendingFields(order: readonly RowOrder[]): number[] {
  const fields: number[] = [];
  for (const { by, descending, nullsFirst } of order) {
    if (typeof by !== 'number' || descending || nullsFirst) break;
    fields.push(by);
  }
  return fields;
}
