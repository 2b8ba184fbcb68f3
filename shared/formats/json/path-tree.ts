import { ABSENT } from '../text/spans.ts';
import type { JsonCursor } from './json-cursor.ts';
import { KeyTable, UNKNOWN_KEY } from './key-table.ts';

/** The keys and the indexes that lead from a record to a value. */
export type JsonPath = readonly (string | number)[];

/** A path, and the first cell of its value in a row of spans. */
interface Target {
  readonly path: JsonPath;
  readonly cell: number;
}

/** Finds the values of many paths in one pass over a record. */
export class PathTree {
  /** Whether some bytes belong to two values. */
  readonly overlaps: boolean;
  private readonly cells: readonly number[];
  private readonly keys: KeyTable;
  private readonly byKey: readonly PathTree[];
  private readonly byIndex: ReadonlyMap<unknown, PathTree>;

  constructor(
    targets: readonly Target[],
    private readonly depth = 0,
  ) {
    const steps = [...new Set(targets.flatMap(({ path }) => path.slice(depth, depth + 1)))];
    const below = (step: string | number) =>
      new PathTree(
        targets.filter(({ path }) => path[depth] === step),
        depth + 1,
      );
    const names = steps.filter((step) => typeof step === 'string');
    const indexes = steps.filter((step) => typeof step === 'number');
    this.cells = targets.filter(({ path }) => path.length === depth).map(({ cell }) => cell);
    this.keys = new KeyTable(names);
    this.byKey = names.map(below);
    this.byIndex = new Map(indexes.map((index) => [index, below(index)]));
    this.overlaps =
      (this.cells.length > 0 && targets.length > 1) ||
      [...this.byKey, ...this.byIndex.values()].some((tree) => tree.overlaps);
  }

  /** Passes a value, and notes what is wanted of it in the row of `cells` that starts at `row`. */
  note(cursor: JsonCursor, cells: Int32Array, row: number): void {
    const { at, kind } = cursor;
    if (kind === 'object' && this.byKey.length > 0) {
      let key = UNKNOWN_KEY;
      for (let more = cursor.enter(); more; more = cursor.nextMember()) {
        cursor.key();
        key = this.keys.find(cursor, key);
        if (key === UNKNOWN_KEY) cursor.skipValue(this.depth + 1);
        else this.byKey[key].note(cursor, cells, row);
      }
    } else if (kind === 'array' && this.byIndex.size > 0) {
      for (let more = cursor.enter(), index = 0; more; more = cursor.nextElement(), index++) {
        const tree = this.byIndex.get(index);
        if (tree) tree.note(cursor, cells, row);
        else cursor.skipValue(this.depth + 1);
      }
    } else cursor.skipValue(this.depth);
    for (const cell of this.cells) {
      cells[row + cell] = kind === 'null' ? ABSENT : at;
      cells[row + cell + 1] = cursor.end;
    }
  }
}
