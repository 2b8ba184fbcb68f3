import { formatByteSize } from '../../shared/memory/byte-size.ts';
import type { ComputeNode } from '../cluster/compute-node.ts';
import type { QueryEstimate } from '../workload/estimate.ts';
import { slicesFor } from '../workload/run-account.ts';
import { type Pricing, tierFor } from '../workload/tiers.ts';

export function estimateLines(
  estimate: QueryEstimate,
  nodes: readonly Pick<ComputeNode, 'slices'>[],
  { tiers, vcpuHourPrice }: Pricing,
): string[] {
  const { rows, scanBytes, peakBytes, sliceSeconds } = estimate;
  const { vcpus, memoryBytes } = tierFor(tiers, peakBytes * nodes.length, sliceSeconds);
  const lines = [
    `Rows: ${rows}`,
    `Bytes to read: ${formatByteSize(scanBytes)}`,
    `Peak memory: ${formatByteSize(peakBytes)} on each node`,
    `Slice-seconds: ${roughly(sliceSeconds)}`,
    `Slices: ${slicesFor(estimate, nodes)} on each node`,
    `Size tier: ${vcpus} vCPU, ${formatByteSize(memoryBytes)}`,
  ];
  const cost = (vcpuHourPrice * sliceSeconds) / 3600;
  return vcpuHourPrice > 0 ? [...lines, `Cost: ${roughly(cost)}`] : lines;
}

function roughly(value: number): string {
  return value.toLocaleString('en', { maximumSignificantDigits: 2, useGrouping: false });
}
