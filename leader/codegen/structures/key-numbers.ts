import type { GroupKey } from '../../specialize/descriptor.ts';
import { type Code, js } from '../fragments/code.ts';
import type { Driver } from '../tuples/driver.ts';
import { asRows } from '../tuples/materialize.ts';
import type { BatchColumn, Rows } from '../tuples/rows.ts';
import { GroupTable, type TableKey } from './group-table.ts';

const NUMBER = { class: 'int32', nullable: false } as const;

/**
 * Numbers the distinct values of some group keys that all come from one join's table. They are
 * hashed once for each of its rows that is met, and the groups are then found by the number.
 */
export class KeyNumbers {
  /** What stands for the keys among the groups. */
  readonly key: TableKey;
  private readonly values: GroupTable;
  /** The table's rows, and its row of NULLs. */
  private readonly size: Code;

  constructor(
    private readonly driver: Driver,
    table: number,
    readonly keys: readonly GroupKey[],
  ) {
    this.size = js`tables[${table}].rows + 1`;
    this.key = { shape: NUMBER, domain: { min: js`0`, size: this.size } };
    const shapes = keys.map(({ term }) => ({ shape: term }));
    this.values = new GroupTable(driver, shapes, false);
  }

  /** The number of each row's keys, which are in `columns`. */
  number(rows: Rows, columns: readonly BatchColumn[]): BatchColumn {
    const numbers = this.values.assignByRow(asRows(rows, columns), this.size);
    const vector = this.driver.module.setup.constant('numbers', js`{ values: ${numbers} }`);
    return { ...NUMBER, vector, written: true, frame: { kind: 'run' } };
  }

  /** The keys that have these numbers. */
  spell(numbers: Code): BatchColumn[] {
    const frame = { kind: 'indexed', indexes: numbers } as const;
    return this.values.keyColumns.map((column) => ({ ...column, frame }));
  }

  isFull(): Code {
    return js`${this.values.name}.outgrows(room)`;
  }

  /** For when no group holds a number. */
  clearIfFull(driver: Driver): void {
    driver.when(this.isFull(), () => this.values.clear(driver));
  }
}
