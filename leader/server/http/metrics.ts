// The leader counts in plain numbers, so that prom-client is loaded only when someone asks.

import { AggregatorRegistry } from 'prom-client';
import type { CacheFigures } from '../../../shared/task/node-figures.ts';
import { VERSION } from '../../../shared/version.ts';
import { LEADER, type ProcessFigures } from '../../cluster/cluster-figures.ts';
import type { Warehouse } from '../../session/warehouse.ts';
import { BOUNDS, type Durations } from '../../workload/totals.ts';
import type { Workload } from '../../workload/workload.ts';

type Sample = readonly [labels: Record<string, string | number>, value: number | undefined];

/** What `/metrics` serves. No label holds anything that a user wrote. */
export async function metricsOf(warehouse: Warehouse) {
  const processes = await warehouse.figures();
  const registry = AggregatorRegistry.aggregate([
    [
      metric('build_info', 'The release, as a label', [[{ version: VERSION }, 1]]),
      ...ofWorkload(warehouse.workload),
      ...ofProcesses(processes),
      ...ofCaches(processes),
    ],
  ]);
  return { contentType: registry.contentType, text: await registry.metrics() };
}

function ofWorkload({ totals, running, sessions }: Workload) {
  const statuses = [...running].map(({ record }) => record.status);
  const active = ['planning', 'queued', 'running'].map(
    (status): Sample => [{ status }, statuses.filter((each) => each === status).length],
  );
  const ended = Object.entries(totals.outcomes).map(([status, n]): Sample => [{ status }, n]);
  return [
    metric('queries_total', 'Statements that have ended', ended),
    metric('queries', 'Statements that are under way', active),
    histogram('query_duration_seconds', 'From arrival to the last row', totals.elapsed),
    histogram('queue_duration_seconds', "Waits for the nodes' memory", totals.queued),
    metric('sessions', 'Open sessions', sessions.size),
    metric('rows_total', 'Rows returned or written', totals.rows),
    metric('scanned_bytes_total', 'Bytes scanned, from storage or the cache', totals.scannedBytes),
    metric('spilled_bytes_total', 'Bytes written to spill files', totals.spilledBytes),
    metric('slice_seconds_total', 'Time that slices worked', totals.sliceSeconds),
  ];
}

function ofProcesses(processes: readonly ProcessFigures[]) {
  const each = (figure: Exclude<keyof ProcessFigures, 'address' | 'caches'>) =>
    processes.map((it): Sample => [{ node: it.address }, it[figure]]);
  return [
    metric('nodes', 'Nodes that take queries', processes.filter((it) => it.node !== LEADER).length),
    metric('slices', 'Worker threads', each('slices')),
    metric('resident_bytes', 'Memory of the process', each('residentBytes')),
    metric('pool_bytes', 'The size of the memory pool', each('poolBytes')),
    metric('pool_used_bytes', 'Held by queries and cached columns', each('poolUsedBytes')),
    metric('spill_bytes', 'In spill files now', each('spillBytes')),
    metric('exchanged_bytes_total', 'Bytes sent to other nodes', each('sentBytes')),
  ];
}

function ofCaches(processes: readonly ProcessFigures[]) {
  const each = (figure: keyof CacheFigures) =>
    processes.flatMap(({ address: node, caches = {} }) =>
      Object.entries(caches).map(([cache, it]): Sample => [{ node, cache }, it[figure]]),
    );
  return [
    metric('cache_entries', 'What a cache holds', each('entries')),
    metric('cache_bytes', 'The size of what it holds', each('bytes')),
    metric('cache_capacity_bytes', 'The most that it may hold', each('capacityBytes')),
    metric('cache_hits_total', 'Times that it had what was wanted', each('hits')),
    metric('cache_misses_total', 'Times that it had not', each('misses')),
  ];
}

/** By Prometheus's custom, the name tells a counter from a gauge. */
function metric(name: string, help: string, given: number | readonly Sample[]) {
  const samples: readonly Sample[] = typeof given === 'number' ? [[{}, given]] : given;
  const values = samples.flatMap(([labels, value]) =>
    value === undefined ? [] : { labels, value },
  );
  const type = name.endsWith('_total') ? 'counter' : 'gauge';
  return { name: `shoal_${name}`, help, type, values, aggregator: 'sum' };
}

function histogram(name: string, help: string, { counts, seconds }: Durations) {
  const part = (suffix: string, value: number, labels = {}) => ({
    metricName: `shoal_${name}_${suffix}`,
    labels,
    value,
  });
  const values = [
    ...BOUNDS.map((le, at) => part('bucket', counts[at], { le: le === Infinity ? '+Inf' : le })),
    part('sum', seconds),
    part('count', counts[BOUNDS.length - 1]),
  ];
  return { ...metric(name, help, []), type: 'histogram', values };
}
