// The one measuring loop: fresh starts, engines in turn, every answer checked.

import type { Row } from '../../harness/compare.ts';
import { peakBytesOf, residentMemory } from '../../harness/memory.ts';
import type { BenchOptions } from '../options.ts';
import { median, sum } from '../report.ts';
import { type CheckedQuery, verify } from '../workload.ts';

export type Figures = Readonly<Record<string, number>>;

export interface Run {
  /** With `ms`, its time. */
  readonly figures: Figures;
  /** Shoal's. DuckDB's answers are what they are checked against. */
  readonly rows?: Row[];
}

export interface Engine {
  /** Its other processes are this one's children. */
  readonly pid: number;
  run(sql: string): Promise<Run>;
  /** Figures that take runs of their own. Those would warm the timed runs, so they follow them all. */
  inspect?(query: CheckedQuery): Promise<Figures>;
  stop(): Promise<void>;
}

export interface Contender {
  readonly name: string;
  start(): Promise<Engine>;
}

/** What one fresh start shows of one contender. The lists are by query. */
interface Start {
  readonly runs: Figures[][];
  readonly inspected: Figures[];
  peakBytes: number;
}

/** One contender's medians over its starts. The lists are by query. */
export class Result {
  readonly starts: Start[] = [];

  constructor(readonly contender: Contender) {}

  first(figure = 'ms'): number[] {
    return this.medians(({ runs }) => runs.map((each) => each[0][figure]));
  }

  second(figure = 'ms'): number[] {
    return this.medians(({ runs }) => runs.map((each) => each[1][figure]));
  }

  later(): number[] {
    return this.medians(({ runs }) =>
      runs.map((each) => median(each.slice(2).map(({ ms }) => ms))),
    );
  }

  inspected(figure: string): number[] {
    return this.medians(({ inspected }) => inspected.map((figures) => figures[figure]));
  }

  /** The sum of each process's peak, which they need not have reached at the same time. */
  peakBytes(): number {
    return median(this.starts.map(({ peakBytes }) => peakBytes));
  }

  private medians(byQuery: (start: Start) => number[]): number[] {
    const starts = this.starts.map(byQuery);
    return starts[0].map((_, query) => median(starts.map((values) => values[query])));
  }
}

/**
 * Gives each contender's result, or `undefined` in the place of one that is left out. Contenders take
 * turns at each query, so that the machine's drift falls on all alike. `apart`, which is how large
 * data runs, only one is resident at a time, and they take turns at the whole list.
 */
export async function race(
  contenders: readonly (Contender | undefined)[],
  queries: readonly CheckedQuery[],
  { starts, runs, scale }: BenchOptions,
  { apart = scale > 1 } = {},
): Promise<Result[]> {
  const results = contenders.map((contender) => contender && new Result(contender));
  const order = results.filter((result) => result !== undefined);
  for (let start = 1; start <= starts; start++) {
    for (const heat of apart ? order.map((result) => [result]) : [order]) {
      const names = heat.map(({ contender }) => contender.name);
      console.error(`Start ${start} of ${starts}: ${names.join('; ')}`);
      await runHeat(heat, queries, runs);
    }
    order.push(order.shift());
  }
  return results;
}

async function runHeat(results: readonly Result[], queries: readonly CheckedQuery[], runs: number) {
  const lanes: { name: string; engine: Engine; start: Start }[] = [];
  try {
    for (const { contender, starts } of results) {
      const start = { runs: [], inspected: [], peakBytes: NaN };
      starts.push(start);
      lanes.push({ name: contender.name, engine: await contender.start(), start });
    }
    for (const query of queries) {
      for (const { name, engine, start } of lanes) {
        const made: Run[] = [];
        while (made.length < runs) made.push(await engine.run(query.sql));
        // Only now, so that no check leaves the engine idle time between its runs.
        for (const { rows } of made) if (rows) verify(query, rows, name);
        start.runs.push(made.map(({ figures }) => figures));
      }
    }
    for (const { engine, start } of lanes) {
      if (process.platform === 'linux') {
        start.peakBytes = sum([...residentMemory(engine.pid).keys()].map(peakBytesOf));
      }
      for (const query of queries) start.inspected.push((await engine.inspect?.(query)) ?? {});
    }
  } finally {
    await Promise.all(lanes.map(({ engine }) => engine.stop()));
  }
}
