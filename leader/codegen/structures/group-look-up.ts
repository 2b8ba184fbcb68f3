import { RECENT_SLOTS } from '../../../shared/runtime/compiled/group-table.ts';
import { type Code, js, list, rt } from '../fragments/code.ts';
import type { Kernel } from '../fragments/module.ts';
import type { Driver } from '../tuples/driver.ts';
import { columnAt, type Rows, rowAt } from '../tuples/rows.ts';
import { notDistinct } from '../values/compare.ts';
import type { Row } from '../values/evaluate.ts';
import { hashKeys } from '../values/hash.ts';
import { loadValid, loadValue, storeValid, storeValue, type VectorRef } from '../values/storage.ts';
import { type Value, validBit } from '../values/value.ts';
import { findRunHeads } from './run-heads.ts';

interface Table {
  readonly name: Code;
  /** Of the rows that are about to be looked up. */
  readonly hashes: Code;
  readonly keyColumns: readonly VectorRef[];
  readonly isPartial: boolean;
}

/** Some of a batch's rows. */
interface Wanted {
  readonly positions: Code;
  readonly count: Code;
}

/** A row that is being looked up. */
interface Seeker {
  readonly code: Kernel;
  readonly keys: readonly Value[];
  readonly hash: () => Code;
  /** Whether its hash stands for its text, which is stored and checked afterwards. */
  readonly guesses: boolean;
}

type Hint = 'findGroups' | 'findRecent' | 'cutRuns';

/** Generates the code that finds or adds the groups of a batch's rows, and notes them in `groupOf`. */
export class GroupLookUp {
  /** The `TextKey` of each key that is text, by its place. */
  private readonly texts = new Map<number, Code>();

  constructor(
    private readonly driver: Driver,
    private readonly table: Table,
    private readonly keys: Rows,
    private readonly groupOf: Code,
  ) {
    for (const [index, column] of table.keyColumns.entries()) {
      if (column.class !== 'text') continue;
      const text = js`new ${rt.TextKey}(${column.vector}, memory)`;
      this.texts.set(index, driver.module.setup.constant('textKey', text));
    }
  }

  assign(wanted: Wanted): void {
    const { name } = this.table;
    this.driver.run(js`${name}.reserve(${wanted.count})`);
    if (this.texts.size > 0) {
      this.byRuns(wanted, (rows) => this.findWithText(rows));
      return;
    }
    const inTable = (rows: Wanted) => {
      this.hash(rows);
      this.findInTable(rows, false);
    };
    this.either(
      () => this.byRuns(wanted, inTable),
      () => this.findWithoutTable(wanted, false),
    );
  }

  private findWithText(wanted: Wanted): void {
    const { driver, texts, groupOf } = this;
    const { name } = this.table;
    const find = (rows: Wanted, guesses: boolean) =>
      this.either(
        () => this.findInTable(rows, guesses),
        () => this.findWithoutTable(rows, guesses),
      );
    const guesses = driver.module.setup.constant(
      'guesses',
      js`new ${rt.TextGuesses}(${name}, [${list([...texts.values()])}], memory)`,
    );
    this.hashTexts(wanted);
    this.hash(wanted);
    const before = driver.constant('before', js`${name}.groups`);
    find(wanted, true);
    const count = driver.constant(
      'mistakes',
      js`${guesses}.settle(${before}, ${wanted.positions}, ${wanted.count}, ${groupOf})`,
    );
    driver.when(js`${count} > 0`, () => find({ positions: js`${guesses}.mistaken`, count }, false));
  }

  /** While the rows come in runs of one key, as an order's lines do, it `find`s only the first of each. */
  private byRuns(wanted: Wanted, find: (rows: Wanted) => void): void {
    const { driver, keys, groupOf } = this;
    const isComputed = (index: number) => columnAt(keys.columns, index).written;
    if (!this.table.isPartial || [...this.texts.keys()].some(isComputed)) {
      find(wanted);
      return;
    }
    const policy = js`${this.table.name}.policy`;
    const heads = driver.indexes('heads');
    const isWhole = driver.constant('isWhole', js`${wanted.count} === ${keys.count}`);
    const isInRuns = driver.constant('isInRuns', js`${policy}.hasLongRuns && ${isWhole}`);
    const findHeads = findRunHeads(driver, keys, heads);
    const count = driver.constant('count', js`${isInRuns} ? ${findHeads} : ${wanted.count}`);
    const before = driver.constant('runs', js`${policy}.runs`);
    find({ positions: js`${isInRuns} ? ${heads} : ${wanted.positions}`, count });
    driver.when(isWhole, () =>
      driver.run(js`${policy}.noteRuns(${policy}.runs - ${before}, ${keys.count})`),
    );
    driver.when(isInRuns, () =>
      driver.run(js`${rt.spreadHeads}(${heads}, ${count}, ${groupOf}, ${keys.count})`),
    );
  }

  private either(inTable: () => void, without: () => void): void {
    const { name, isPartial } = this.table;
    if (isPartial) this.driver.when(js`${name}.policy.usesTable`, inTable, without);
    else inTable();
  }

  private forEachKey(
    code: Kernel,
    { positions, count }: Wanted,
    body: (row: Row, at: Code, position: Code) => void,
  ): void {
    code.forRange('at', { end: code.rows(count) }, (at) => {
      const position =
        positions.text === rt.FIRST_ROWS.text
          ? at
          : code.constant('position', js`${code.parameter('positions', positions)}[${at}]`);
      body(rowAt(code, this.keys.columns, position), at, position);
    });
  }

  /** Where its hash stands for it, text is not read: it has no parts. */
  private keysOf(row: Row, guesses: boolean): Value[] {
    return this.table.keyColumns.map((_, slot) => {
      if (!guesses || !this.texts.has(slot)) return row.load(slot);
      const ref = columnAt(this.keys.columns, slot);
      const valid = ref.nullable ? loadValid(row.code, ref, row.locate(slot).index) : undefined;
      return { class: 'text', parts: [], valid };
    });
  }

  private hashTexts(wanted: Wanted): void {
    const { driver, texts } = this;
    driver.call('locateText', (code) => {
      this.forEachKey(code, wanted, (row, at) => {
        for (const [index, text] of texts) {
          const spans = code.parameter('spans', js`${text}.spans`);
          const { parts, valid } = row.load(index);
          const [, start, end] = parts;
          code.assign(js`${spans}[2 * ${at}]`, start);
          code.assign(js`${spans}[2 * ${at} + 1]`, valid ? js`${valid} ? ${end} : ${start}` : end);
        }
      });
    });
    for (const [index, text] of texts) {
      const { vector } = columnAt(this.keys.columns, index);
      driver.run(js`${text}.hash(${vector}.bytes, ${wanted.count})`);
    }
  }

  /** It also counts the runs: the rows that do not repeat the hash before them. */
  private hash(wanted: Wanted): void {
    const { driver } = this;
    const { name } = this.table;
    const repeats = driver.count('hashKeys', (code) => {
      const [previous, repeats] = [code.variable('previous', 0), code.variable('repeats', 0)];
      this.forEachKey(code, wanted, (row, at) => {
        const known = new Map<number, Code>();
        for (const [index, text] of this.texts) {
          known.set(index, js`${code.parameter('textHashes', js`${text}.hashes`)}[${at}]`);
        }
        const hash = code.constant('hash', hashKeys(this.keysOf(row, true), known));
        code.assign(js`${code.share(this.table.hashes)}[${at}]`, hash);
        code.run(js`${repeats} += +(${hash} === ${previous})`);
        code.assign(previous, hash);
      });
      return repeats;
    });
    driver.run(js`${name}.policy.runs += ${wanted.count} - ${repeats}`);
  }

  private findInTable(wanted: Wanted, guesses: boolean): void {
    this.driver.run(js`${this.table.name}.prefetch(${wanted.count})`);
    this.numberGroups('findGroups', wanted, guesses, (row, size) => this.findOrAdd(row, size));
  }

  private findWithoutTable(wanted: Wanted, guesses: boolean): void {
    const by = (hint: Hint, find: (seeker: Seeker, size: Code) => Code) => () =>
      this.numberGroups(hint, wanted, guesses, find);
    const wereMistaken = this.texts.size > 0 && !guesses;
    if (wereMistaken) {
      by('cutRuns', (row, size) => this.lastOrNext(row, size))();
      return;
    }
    this.driver.when(
      js`${this.table.name}.policy.usesRecent`,
      by('findRecent', (row, size) => this.recentOrNext(row, size)),
      by('cutRuns', (row, size) => this.knownOrNext(row, size, js`Math.max(${size} - 1, 0)`)),
    );
  }

  private numberGroups(
    hint: Hint,
    wanted: Wanted,
    guesses: boolean,
    find: (seeker: Seeker, size: Code) => Code,
  ): void {
    const { name } = this.table;
    const call = this.driver.module.kernel(hint, (code) => {
      const size = code.variable('size', code.parameter('groups', js`${name}.groups`));
      this.forEachKey(code, wanted, (row, at, position) => {
        const hash = () => js`${code.share(this.table.hashes)}[${at}]`;
        const group = find({ code, keys: this.keysOf(row, guesses), hash, guesses }, size);
        code.assign(js`${code.share(this.groupOf)}[${position}]`, group);
      });
      return size;
    });
    this.driver.assign(js`${name}.groups`, call);
  }

  private hashOfGroup(code: Kernel, group: Code): Code {
    return js`${code.parameter('kept', js`${this.table.name}.hashes`)}[${group}]`;
  }

  private store({ code, keys, guesses }: Seeker, group: Code): void {
    for (const [index, column] of this.table.keyColumns.entries()) {
      if (guesses && this.texts.has(index)) storeValid(code, column, group, validBit(keys[index]));
      else storeValue(code, column, group, keys[index]);
    }
  }

  /** Each gives 0 or 1 for one part of the key. Each is generated when it is asked for. */
  private *matches({ code, keys, hash, guesses }: Seeker, group: Code): Iterable<Code> {
    if (guesses) yield js`+(${this.hashOfGroup(code, group)} === ${hash()})`;
    for (const [index, column] of this.table.keyColumns.entries()) {
      if (!guesses || !this.texts.has(index)) {
        yield notDistinct(keys[index], loadValue(code, column, group));
        continue;
      }
      const valid = loadValid(code, column, group);
      if (valid) yield js`+(${valid} === ${validBit(keys[index])})`;
    }
  }

  private unlessSame(seeker: Seeker, group: Code, leave: Code): void {
    const { code } = seeker;
    for (const match of this.matches(seeker, group)) {
      code.when(js`${match} === 0`, () => code.run(leave));
    }
  }

  private findOrAdd(seeker: Seeker, size: Code): Code {
    const { code } = seeker;
    const { name } = this.table;
    const slots = code.parameter('slots', js`${name}.slots`);
    const mask = code.parameter('mask', js`${name}.slots.length - 1`);
    const hash = code.constant('hash', seeker.hash());
    const slot = code.variable('slot', js`${hash} & ${mask}`);
    const group = code.variable('group', 0);
    code.nest(js`for (; ; ${slot} = (${slot} + 1) & ${mask})`, () => {
      const entry = code.constant('entry', js`${slots}[${slot}]`);
      code.when(js`${entry} === 0`, () => {
        code.assign(group, js`${size}++`);
        code.assign(js`${slots}[${slot}]`, js`(${hash} & ~${mask}) | ${size}`);
        code.assign(this.hashOfGroup(code, group), hash);
        this.store(seeker, group);
        code.run(js`break`);
      });
      code.when(js`(${entry} ^ ${hash}) & ~${mask}`, () => code.run(js`continue`));
      code.assign(group, js`(${entry} & ${mask}) - 1`);
      this.unlessSame(seeker, group, js`continue`);
      code.run(js`break`);
    });
    return group;
  }

  /** The last group if the row has its keys, and else a new one. Only that is given a copy of its text. */
  private lastOrNext(seeker: Seeker, size: Code): Code {
    const { code } = seeker;
    code.breakable((isPlaced) => {
      code.breakable((isNew) => {
        code.when(js`${size} === 0`, () => code.run(isNew));
        this.unlessSame(seeker, code.constant('last', js`${size} - 1`), isNew);
        code.run(isPlaced);
      });
      this.store(seeker, size);
      code.run(js`${size}++`);
    });
    return js`${size} - 1`;
  }

  private recentOrNext(seeker: Seeker, size: Code): Code {
    const { code, keys, guesses } = seeker;
    const hash = code.constant('hash', guesses ? seeker.hash() : hashKeys(keys));
    const recent = code.parameter('recent', js`${this.table.name}.recent`);
    const slot = js`${recent}[${hash} & ${RECENT_SLOTS - 1}]`;
    const group = this.knownOrNext(seeker, size, slot);
    code.assign(slot, group);
    return group;
  }

  /** No branch: the keys are stored as a new group's, which counts only if the known one differs. */
  private knownOrNext(seeker: Seeker, size: Code, known: Code): Code {
    const { code, guesses } = seeker;
    const last = code.constant('last', known);
    const isSame = code.constant(
      'isSame',
      [...this.matches(seeker, last)].reduce((a, b) => js`${a} & ${b}`, js`+(${last} < ${size})`),
    );
    if (guesses) code.assign(this.hashOfGroup(code, size), seeker.hash());
    this.store(seeker, size);
    const group = code.constant('group', js`${size} ^ ((${size} ^ ${last}) & (0 - ${isSame}))`);
    code.assign(size, js`(${size} + (${isSame} ^ 1)) | 0`);
    return group;
  }
}
