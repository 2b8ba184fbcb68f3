import type { Constant } from '../../shared/task/stream-task.ts';
import type { ConstantIndex } from './descriptor.ts';

/** The values that travel beside a segment's code. Equal ones are not merged: they may differ next time. */
export class Constants {
  readonly values: Constant[] = [];

  add(value: Constant): ConstantIndex {
    return this.values.push(value) - 1;
  }
}
