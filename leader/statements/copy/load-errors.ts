// The bad rows of recent loads. They are kept beside the catalog, not in it, since they must
// outlive the transaction that they failed.

import { type Condition, ShoalError } from '../../../shared/errors/shoal-error.ts';
import { LOAD_ERRORS_FOLDER } from '../../catalog/own-paths.ts';
import type { Home } from '../../catalog/transaction.ts';

/** It is stored as JSON. */
export interface LoadError {
  readonly file: string;
  /** In Parquet, the row. From 1. */
  readonly line: number;
  readonly column?: { readonly name: string; readonly type: string; readonly length?: number };
  /** The place of the field in its record, from 1. */
  readonly position?: number;
  readonly rawLine?: string;
  readonly value?: string;
  readonly condition: Condition;
  readonly reason: string;
}

interface FaultyLoad {
  /** Absent in what 0.2.0 and earlier kept. */
  readonly queryId?: number;
  readonly tableId: string;
  readonly tableName: string;
  /** The id of the role that ran it. Without one, only administrators see its rows. */
  readonly user?: string;
  readonly startMs: number;
  readonly errors: readonly LoadError[];
}

export const MAX_KEPT_ERRORS = 1000;
const MAX_KEPT_LOADS = 100;
const FILE_NAME = /\/(\d{10})\.json$/;

function pathOf({ root }: Home, number: number): string {
  return `${root}/${LOAD_ERRORS_FOLDER}/${`${number}`.padStart(10, '0')}.json`;
}

async function keptNumbers({ root, storage }: Home): Promise<number[]> {
  const numbers = [];
  for await (const { path } of storage.walk(`${root}/${LOAD_ERRORS_FOLDER}`)) {
    const match = FILE_NAME.exec(path);
    if (match) numbers.push(Number(match[1]));
  }
  return numbers;
}

export async function keepLoadErrors(home: Home, load: FaultyLoad): Promise<void> {
  const numbers = await keptNumbers(home);
  const bytes = Buffer.from(JSON.stringify(load));
  let number = (numbers.at(-1) ?? 0) + 1;
  while (!(await home.storage.putIfAbsent(pathOf(home, number), bytes))) number++;
  const old = numbers.filter((each) => each <= number - MAX_KEPT_LOADS);
  await home.storage.remove(old.map((each) => pathOf(home, each)));
}

/** From the oldest to the newest. */
export async function keptLoads(home: Home): Promise<(FaultyLoad & { number: number })[]> {
  const loads = (await keptNumbers(home)).map(async (number) => {
    const path = pathOf(home, number);
    const bytes = await home.storage.get(path);
    try {
      return bytes ? [{ ...JSON.parse(new TextDecoder().decode(bytes)), number }] : [];
    } catch {
      throw new ShoalError('dataCorrupted', `file "${path}" is damaged`, { hint: 'Remove it.' });
    }
  });
  return (await Promise.all(loads)).flat();
}
