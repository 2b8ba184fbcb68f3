import type { AggregateStep, GroupKey, Slot } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import type { Driver } from '../tuples/driver.ts';
import { asRows, materialize } from '../tuples/materialize.ts';
import type { BatchColumn, Frame, Rows } from '../tuples/rows.ts';
import { constantAt } from '../values/constants.ts';
import { GroupTable, type TableKey } from './group-table.ts';
import { KeyNumbers } from './key-numbers.ts';

/** An aggregation's keys in its table: first the number of each bundle, then the others. */
export class GroupKeys {
  readonly table: GroupTable;
  private readonly bundles: readonly KeyNumbers[];
  private readonly plain: readonly GroupKey[];

  constructor(
    private readonly driver: Driver,
    { keys, bundles = [], phase }: AggregateStep,
  ) {
    this.bundles = bundles.map((bundle) => {
      const own = keys.filter(({ slot }) => bundle.keys.includes(slot));
      return new KeyNumbers(driver, bundle.table, own);
    });
    this.plain = keys.filter((key) => !this.bundles.some((bundle) => bundle.keys.includes(key)));
    const stored = [...this.bundles.map(({ key }) => key), ...this.plain.map(tableKey)];
    this.table = new GroupTable(driver, stored, phase === 'partial');
  }

  assignGroups(input: Rows): (code: Kernel, position: Code) => Code {
    const columnsOf = (keys: readonly GroupKey[]) =>
      materialize(
        this.driver,
        input,
        keys.map(({ term }) => term),
      );
    const numbers = this.bundles.map((bundle) => bundle.number(input, columnsOf(bundle.keys)));
    return this.table.assignGroups(asRows(input, [...numbers, ...columnsOf(this.plain)]));
  }

  /** Whether a partial aggregation should pass on its groups. */
  isFull(): Code {
    return this.bundles.reduce(
      (either, bundle) => js`${either} || ${bundle.isFull()}`,
      js`${this.table.name}.isFull(room)`,
    );
  }

  /** The keys of a run of groups. */
  columnsIn(driver: Driver, frame: Frame & { readonly first: Code }): Map<Slot, BatchColumn> {
    const { keyColumns } = this.table;
    const spelt = this.bundles.flatMap((bundle, at) => {
      const numbers = js`${keyColumns[at].vector}.values.subarray(${frame.first})`;
      return bundle.spell(driver.constant('numbers', numbers));
    });
    const plain = keyColumns.slice(this.bundles.length).map((column) => ({ ...column, frame }));
    const columns = [...spelt, ...plain];
    const keys = [...this.bundles.flatMap((bundle) => bundle.keys), ...this.plain];
    return new Map(keys.map(({ slot }, at) => [slot, columns[at]]));
  }

  clear(driver: Driver): void {
    this.table.clear(driver);
    for (const bundle of this.bundles) bundle.clearIfFull(driver);
  }
}

function tableKey({ term, domain }: GroupKey): TableKey {
  const number = (index: number) => js`Number(${constantAt(index)})`;
  return { shape: term, domain: domain && { min: number(domain.min), size: number(domain.size) } };
}
