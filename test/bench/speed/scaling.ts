// Shoal against itself, with more slices and more nodes.

import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { counted } from '../../../leader/cli/counted.ts';
import type { QueryProfile } from '../../../leader/profile/document.ts';
import { nodesOf } from '../../harness/own-nodes.ts';
import type { BenchOptions } from '../options.ts';
import { sum, table, target } from '../report.ts';
import { tpchData } from './data/datasets.ts';
import { trafficMeter, withCpu } from './meters.ts';
import { type Engine, type Result, race } from './race.ts';
import {
  type Column,
  MEAN,
  queryTable,
  secondRuns,
  sheet,
  TOTAL,
  targetTable,
  writeChart,
} from './sheet.ts';
import { shoalOnTables } from './shoal.ts';
import { loadWarehouse } from './warehouse.ts';

const MIN_SLICES_SPEED_UP = 1.7;
const MIN_NODES_SPEED_UP = 1.5;
const MAX_NODES_CPU = 1.3;
/** So that no heartbeat counts among a query's messages. */
const RARE_HEARTBEATS = ['--heartbeat-timeout', '3600'];

const totalRatio = (a: Result, b: Result, figure = 'ms') =>
  sum(a.second(figure)) / sum(b.second(figure));

export async function benchSlices(options: BenchOptions): Promise<string> {
  const data = await tpchData(options);
  const warehouse = await loadWarehouse(data, 'plain', options);
  const contenders = [1, 2].map((slices) =>
    shoalOnTables(counted(slices, 'slice'), warehouse, { slices }),
  );
  const [one, two] = await race(contenders, data.queries, options);
  writeChart(data, two, one, options);
  return sheet(`${data.title} on one node, second runs`, options, [
    queryTable(data, [one, two].map(secondRuns), TOTAL),
    targetTable('2 slices against 1', [
      target('Speed-up in total time', totalRatio(one, two), '≥', MIN_SLICES_SPEED_UP),
    ]),
  ]);
}

/** The cores that this process may run on, from a list such as `0-3,8`. */
function allowedCores(): number[] {
  const [, ranges] = /^Cpus_allowed_list:\s*(\S+)/m.exec(readFileSync('/proc/self/status', 'utf8'));
  return ranges.split(',').flatMap((range) => {
    const [first, last = first] = range.split('-').map(Number);
    return Array.from({ length: last - first + 1 }, (_, at) => first + at);
  });
}

/** Holds all the threads of each node to a core of its own. The leader runs where it can. */
function pinNodes(engine: Engine): Engine {
  const cores = allowedCores();
  for (const [at, node] of nodesOf(engine.pid).entries()) {
    execFileSync('taskset', ['--all-tasks', '--pid', '--cpu-list', `${cores[at]}`, `${node}`]);
  }
  return engine;
}

export async function benchPinned(options: BenchOptions): Promise<string> {
  const data = await tpchData(options);
  const warehouse = await loadWarehouse(data, 'tuned', options);
  const equip = (engine: Engine) => withCpu(pinNodes(engine));
  const contenders = [1, 2].map((nodes) =>
    shoalOnTables(counted(nodes, 'node'), warehouse, { nodes, slices: 1, equip }),
  );
  const [one, two] = await race(contenders, data.queries, options);
  writeChart(data, two, one, options);
  const cpu = (result: Result): Column => [
    `${result.contender.name}, CPU`,
    result.second('cpuMs'),
    0,
  ];
  return sheet(`${data.title} with DISTKEYs, each node pinned to a core, second runs`, options, [
    queryTable(data, [...[one, two].map(secondRuns), ...[one, two].map(cpu)], TOTAL),
    targetTable('2 nodes against 1', [
      target('Speed-up in total time', totalRatio(one, two), '≥', MIN_NODES_SPEED_UP),
      target('CPU time of all processes', totalRatio(two, one, 'cpuMs'), '≤', MAX_NODES_CPU),
    ]),
  ]);
}

/** Of all the rows that scans gave and exchanges brought to the nodes. */
async function busiestShare(engine: Engine, sql: string): Promise<number> {
  const { rows } = await engine.run(`EXPLAIN (ANALYZE, FORMAT JSON) ${sql}`);
  const { plans }: QueryProfile = JSON.parse(rows.join('\n'));
  const byNode: number[] = [];
  for (const { rowsByNode = [] } of plans.flatMap(({ steps }) => steps)) {
    for (const [node, count] of rowsByNode.entries()) byNode[node] = (byNode[node] ?? 0) + count;
  }
  return byNode.length > 0 ? Math.max(...byNode) / sum(byNode) : 1;
}

function costColumns(result: Result): Column[] {
  return [
    ['MB exchanged', result.second('exchangedBytes').map((bytes) => bytes / 1e6), 2],
    ['Busiest share', result.inspected('busiestShare'), 3],
    ['Messages', result.second('messages'), 0],
    ["Leader's messages", result.second('leaderMessages'), 0],
    ["Leader's kB", result.second('leaderBytes').map((bytes) => bytes / 1e3), 0],
    ["Leader's CPU", result.second('leaderCpuMs'), 1],
  ];
}

/** What does not depend on the cores, on clusters of more nodes than the machine has cores. */
export async function benchNodes(options: BenchOptions): Promise<string> {
  const data = await tpchData(options);
  const { env, withTraffic } = trafficMeter();
  const equip = (engine: Engine): Engine => ({
    ...withTraffic(withCpu(engine)),
    inspect: async ({ sql }) => ({ busiestShare: await busiestShare(engine, sql) }),
  });
  const contenders = [];
  for (const layout of options.headline ? ['plain'] : ['plain', 'tuned']) {
    const warehouse = await loadWarehouse(data, layout, options);
    for (const nodes of options.nodes) {
      const shape = { nodes, slices: 1, args: RARE_HEARTBEATS, env, equip };
      contenders.push(shoalOnTables(`${counted(nodes, 'node')}, ${layout}`, warehouse, shape));
    }
  }
  const results = await race(contenders, data.queries, options, { apart: true });
  const costs = results.map((result) => [result.contender.name, costColumns(result)] as const);
  return sheet(`${data.title} on nodes of one slice, second runs`, options, [
    ...costs.flatMap(([name, columns]) => [`${name}:`, queryTable(data, columns, MEAN)]),
    table([
      ['The mean query', ...costs[0][1].map(([heading]) => heading)],
      ...costs.map(([name, columns]) => [
        name,
        ...columns.map(([, values, digits]) => MEAN.of(values).toFixed(digits)),
      ]),
    ]),
  ]);
}
