import type { Shape } from '../../../shared/types/value-class.ts';
import { type Code, js, list, rt, word } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import type { Driver } from '../tuples/driver.ts';
import { columnAt, forEachRow, type Rows } from '../tuples/rows.ts';
import type { Row } from '../values/evaluate.ts';
import { entryOf, loadValid, type VectorRef } from '../values/storage.ts';
import { GroupLookUp } from './group-look-up.ts';

export function newColumn({ class: valueClass, nullable }: Shape): Code {
  if (valueClass === 'text') return js`new ${rt.TextColumn}(${nullable}, memory)`;
  return js`new ${rt.FixedColumn}(${word(valueClass)}, ${nullable}, memory)`;
}

export interface TableKey {
  readonly shape: Shape;
  /** For a narrow integer: its least value, and how many it can take, NULL included. */
  readonly domain?: { readonly min: Code; readonly size: Code };
}

/** Small numbers that are equal only for rows with equal keys. */
interface Codes {
  /** How many there are for each combination of the entries of `texts`. */
  readonly size: Code;
  readonly texts: readonly Code[];
  of(row: Row): Code;
}

/** Generates the code that numbers groups. Without keys, all rows are in group 0. */
export class GroupTable {
  readonly name: Code;
  readonly keyColumns: readonly VectorRef[];
  private readonly hashes: Code;
  private memo: Code | undefined;

  constructor(
    private readonly driver: Driver,
    private readonly keys: readonly TableKey[],
    private readonly isPartial: boolean,
  ) {
    this.hashes = driver.indexes('hashes');
    this.name = driver.module.setup.constant(
      'groups',
      js`new ${rt.GroupTable}(${isPartial}, ${this.hashes}, memory)`,
    );
    this.keyColumns = keys.map(({ shape }) => this.attach(shape, newColumn(shape)));
  }

  /** Adds a column with a row for each group. */
  attach({ class: valueClass, nullable }: Shape, column: Code): VectorRef {
    const vector = this.driver.module.setup.constant('state', js`${this.name}.attach(${column})`);
    return { class: valueClass, nullable, vector, written: true };
  }

  /** Finds or adds each row's group, and gives the way to read it at a position. */
  assignGroups(keys: Rows): (code: Kernel, position: Code) => Code {
    const { driver, name } = this;
    if (this.keys.length === 0) {
      driver.module.setup.run(js`${name}.reserve(1)`);
      driver.module.setup.assign(js`${name}.groups`, 1);
      return () => js`0`;
    }
    const groupOf = driver.indexes('groupOf');
    if (this.hasFewValues(keys)) this.recallByCodes(keys, groupOf);
    else this.lookUp(keys, groupOf, rt.FIRST_ROWS, keys.count);
    return (code, position) => code.constant('group', js`${code.share(groupOf)}[${position}]`);
  }

  /** The same for keys that all lie in one set of `size` rows. It gives the array of groups. */
  assignByRow(keys: Rows, size: Code): Code {
    const groupOf = this.driver.indexes('groupOf');
    this.recallOrLookUp(keys, groupOf, { size, texts: [], of: (row) => row.locate(0).index });
    return groupOf;
  }

  clear(driver: Driver): void {
    driver.run(js`${this.name}.clear()`);
    if (this.memo) driver.run(js`${this.memo}.forget()`);
  }

  counters(): Code[] {
    const own = js`${this.name}.counters()`;
    return this.memo ? [own, js`${this.memo}.counters()`] : [own];
  }

  private hasFewValues(keys: Rows): boolean {
    return (
      this.isPartial &&
      this.keys.every(
        (key, index) =>
          key.domain || (key.shape.class === 'text' && !columnAt(keys.columns, index).written),
      )
    );
  }

  private lookUp(keys: Rows, groupOf: Code, positions: Code, count: Code): void {
    const { driver, name, hashes, keyColumns, isPartial } = this;
    const table = { name, hashes, keyColumns, isPartial };
    new GroupLookUp(driver, table, keys, groupOf).assign({ positions, count });
  }

  private recallByCodes(keys: Rows, groupOf: Code): void {
    const sizes = this.keys.flatMap(({ domain }) => domain?.size ?? []);
    const texts = [...keys.columns.values()].filter((column) => column.class === 'text');
    this.recallOrLookUp(keys, groupOf, {
      size: sizes.reduce((a, b) => js`${a} * ${b}`, js`1`),
      texts: texts.map((text) => text.vector),
      of: (row) => this.keys.reduce((sum, key, index) => addCode(sum, key, row, index), js`0`),
    });
  }

  /** Looks up only one row for each code that has not been seen. */
  private recallOrLookUp(keys: Rows, groupOf: Code, codes: Codes): void {
    const { driver } = this;
    const rowCodes = driver.indexes('rowCodes');
    const memo = driver.module.setup.constant(
      'memo',
      js`new ${rt.GroupMemo}(${codes.size}, ${rowCodes}, memory)`,
    );
    this.memo = memo;
    const suits = driver.constant('suits', js`${memo}.suits([${list(codes.texts)}])`);

    const unknown = driver.indexes('unknown');
    const recall = driver.module.kernel('recallGroups', (code) => {
      const missing = code.variable('missing', 0);
      forEachRow(code, keys, (row, position) => {
        const index = code.constant('code', codes.of(row));
        const known = code.constant(
          'known',
          js`${code.parameter('known', js`${memo}.known`)}[${index}]`,
        );
        code.assign(js`${code.share(rowCodes)}[${position}]`, index);
        code.assign(js`${code.share(groupOf)}[${position}]`, js`${known} - 1`);
        code.assign(js`${code.share(unknown)}[${missing}]`, position);
        code.run(js`${missing} += +(${known} === 0)`);
      });
      return missing;
    });
    const missing = driver.constant('missing', js`${suits} ? ${recall} : ${keys.count}`);
    driver.when(js`${missing} > 0`, () => {
      const firsts = driver.indexes('firsts');
      const pick = js`${memo}.pickFirsts(${unknown}, ${missing}, ${firsts})`;
      const count = driver.constant('count', js`${suits} ? ${pick} : ${missing}`);
      this.lookUp(keys, groupOf, js`${suits} ? ${firsts} : ${rt.FIRST_ROWS}`, count);
      driver.when(suits, () => {
        driver.run(js`${memo}.learn(${firsts}, ${count}, ${groupOf})`);
        driver.run(js`${memo}.recall(${unknown}, ${missing}, ${groupOf})`);
      });
    });
    driver.run(js`${this.name}.policy.runs += ${keys.count} - ${missing}`);
  }
}

/** Appends a key's code as one more digit of a mixed-radix number. NULL is the last digit. */
function addCode(sum: Code, { domain }: TableKey, row: Row, slot: number): Code {
  const { code } = row;
  const { ref, index } = row.locate(slot);
  const number = (value: Code) => code.once('constant', value);
  const radix = domain
    ? number(domain.size)
    : code.parameter('entries', js`${ref.vector}.offsets.length`);
  const digit = domain
    ? js`${row.load(slot).parts[0]} - ${number(domain.min)}`
    : entryOf(code, ref, index);
  const valid = loadValid(code, ref, index);
  return js`(Math.imul(${sum}, ${radix}) + ${valid ? js`${valid} ? ${digit} : ${radix} - 1` : digit}) | 0`;
}
