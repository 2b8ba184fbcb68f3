import { spanBytes } from '../../shared/runtime/build/table-size.ts';
import { groupsHeld } from '../../shared/runtime/compiled/pre-aggregation.ts';
import type { ComputeNode } from '../cluster/compute-node.ts';
import {
  type DistributedQuery,
  type PhysicalPlan,
  pipedInputs,
  type Save,
  type ScanNode,
} from '../distribute/physical-plan.ts';
import { nextStream } from '../distribute/streams.ts';
import { planScan } from '../schedule/prepare-segments.ts';
import { PlanSizes } from './plan-sizes.ts';

/** Nanoseconds for a row, or for each byte of a row, roughly fitted to TPC-H's first runs. */
const NANOS = {
  scanByte: 2,
  step: 2,
  probe: 20,
  pair: 4,
  build: 40,
  group: 20,
  saveByte: 2,
  sort: 200,
  writeByte: 10,
};
/** What a hash table or a sort keeps for each row, beside its columns. */
const INDEX_BYTES = 12;
/** Tables and runs double as they grow, so on average a third of their room is empty. */
const GROWTH = 1.5;
/** A slice's arrays for the batch in hand: for a stream, and for each grouping in it. */
const SLICE_BYTES = 250_000;
/** A slice collects this many rows before it saves them. */
const STAGED_ROWS = 65_536;
const MORSEL_ROWS = 122_880;
/** A slice merges about this many at a time. */
const MERGED_GROUPS = 32_768;

export interface QueryEstimate {
  readonly rows: number;
  /** As stored, after pruning by the query's own filters. A join's keys may spare more. */
  readonly scanBytes: number;
  /** On each node, if nothing spills. */
  readonly peakBytes: number;
  readonly sliceSeconds: number;
  /** The same, for each stream. */
  readonly streamSeconds: readonly number[];
}

/** What one stream takes, beside the saves that it reads and fills. */
interface Cost {
  nanos: number;
  scanBytes: number;
  /** On each node. */
  memoryBytes: number;
}

/** Runs the stream loop on estimates. The scans' metadata must have been fetched. */
export function estimateQuery(
  query: DistributedQuery,
  nodes: readonly Pick<ComputeNode, 'slices'>[],
): QueryEstimate {
  const sizes = new PlanSizes(query);
  const slices = Math.max(...nodes.map((node) => node.slices));
  const model = new CostModel(sizes, nodes.length, slices);
  const complete = new Set<Save>();
  const costs: Cost[] = [];
  for (;;) {
    const { stream, stillRead } = nextStream(query, (save) => complete.has(save));
    const cost = { nanos: 0, scanBytes: 0, memoryBytes: slices * SLICE_BYTES };
    costs.push(cost);
    for (const save of stillRead) cost.memoryBytes += model.heldBytes(save);
    for (const save of stream.kind === 'upload' ? [stream.save] : stream.saves) {
      model.addSave(save, cost);
      complete.add(save);
    }
    if (stream.kind === 'result') {
      model.addPlan(query.root, cost);
      break;
    }
  }
  const streamSeconds = costs.map(({ nanos }) => nanos / 1e9);
  return {
    rows: Math.round(rowsOfResult(query.root, sizes)),
    scanBytes: Math.round(sum(costs.map((cost) => cost.scanBytes))),
    peakBytes: Math.round(Math.max(...costs.map((cost) => cost.memoryBytes))),
    sliceSeconds: sum(streamSeconds),
    streamSeconds,
  };
}

function rowsOfResult(root: PhysicalPlan, sizes: PlanSizes): number {
  return root.kind === 'writes' ? sum(pipedInputs(root).map((it) => sizes.rows(it))) : root.rows;
}

function sum(numbers: readonly number[]): number {
  return numbers.reduce((total, each) => total + each, 0);
}

class CostModel {
  constructor(
    private readonly sizes: PlanSizes,
    private readonly nodes: number,
    private readonly slices: number,
  ) {}

  /** Of a complete save on one node, with the rows that its peers send it. */
  heldBytes(save: Save): number {
    const own = this.ownBytes(save);
    if (save.part === 'all') return own * this.nodes;
    return save.part === 'buckets' ? own * (2 - 1 / this.nodes) : own;
  }

  addSave(save: Save, cost: Cost): void {
    this.addPlan(save.input, cost);
    const bytes = this.ownBytes(save);
    const stagedShare = Math.min(
      1,
      (STAGED_ROWS * this.slices * this.nodes) / this.sizes.rows(save.input),
    );
    cost.memoryBytes += bytes * (1 + stagedShare);
    cost.nanos += bytes * this.nodes * NANOS.saveByte;
  }

  addPlan(plan: PhysicalPlan, cost: Cost): void {
    const { sizes, nodes } = this;
    const inputs = pipedInputs(plan);
    for (const input of inputs) this.addPlan(input, cost);
    const rowsIn = sum(inputs.map((input) => sizes.rows(input)));
    cost.nanos += rowsIn * NANOS.step;
    switch (plan.kind) {
      case 'scan':
        this.addScan(plan, cost);
        break;
      case 'filter':
        for (const test of plan.conjuncts) {
          if (test.kind === 'keyFilter') cost.memoryBytes += sizes.filterBytes(test.filter);
        }
        break;
      case 'join': {
        const { input, columns, part, everywhere } = plan.build;
        const built = sizes.rows(input) / (part === 'all' || everywhere ? 1 : nodes);
        cost.memoryBytes += built * (sizes.rowBytes(input, columns) + INDEX_BYTES);
        if (plan.keys.length === 1)
          cost.memoryBytes += spanBytes(built, sizes.span(input, plan.keys[0].build));
        cost.nanos += built * nodes * NANOS.build + sizes.rows(plan) * NANOS.step;
        cost.nanos += rowsIn * (plan.keys.length > 0 ? NANOS.probe : built * NANOS.pair);
        break;
      }
      case 'aggregate': {
        cost.nanos += rowsIn * (plan.keys.length > 0 ? NANOS.group : NANOS.step);
        const columns = [...plan.keys, ...plan.calls].map(({ column }) => column);
        const held =
          plan.phase === 'partial'
            ? groupsHeld(rowsIn / nodes, sizes.rows(plan))
            : Math.min(sizes.rows(plan), MERGED_GROUPS);
        const groups = Math.min(held * this.slices, rowsIn / nodes);
        if (plan.keys.length > 0) cost.memoryBytes += this.slices * SLICE_BYTES;
        cost.memoryBytes += groups * (sizes.rowBytes(plan, columns) + INDEX_BYTES) * GROWTH;
        break;
      }
      case 'window':
        cost.nanos += rowsIn * NANOS.sort;
        break;
      case 'gather':
        if (plan.order.length === 0) break;
        cost.nanos += rowsIn * NANOS.step + plan.rows * NANOS.sort;
        cost.memoryBytes +=
          (plan.rows * (sizes.rowBytes(plan, plan.columns) + INDEX_BYTES) * GROWTH) / nodes;
        break;
      case 'writes':
        for (const { input, columns, order } of plan.sinks) {
          const [rows, rowBytes] = [sizes.rows(input), sizes.rowBytes(input, columns)];
          cost.nanos += rows * (rowBytes * NANOS.writeByte + (order.length > 0 ? NANOS.sort : 0));
          cost.memoryBytes += Math.min(rows, MORSEL_ROWS * this.slices) * rowBytes * GROWTH;
        }
        break;
      default:
    }
  }

  private addScan(scan: ScanNode, cost: Cost): void {
    const { spec, bytes } = planScan(scan);
    const rows = sum(spec.splits.map((split) => split.weight)) * (scan.everywhere ? this.nodes : 1);
    const rowBytes = this.sizes.rowBytes(scan, scan.columns);
    const storedRowBytes = sum(
      scan.columns.map(
        (column) =>
          scan.source.columns[column.field].statistics.storedBytes ??
          this.sizes.rowBytes(scan, [column]),
      ),
    );
    const scanBytes = bytes ?? rows * storedRowBytes;
    cost.scanBytes += scanBytes;
    cost.nanos += Math.max(rows * rowBytes, scanBytes) * NANOS.scanByte;
  }

  private ownBytes({ input, columns, everywhere }: Save): number {
    const bytes = this.sizes.rows(input) * this.sizes.rowBytes(input, columns);
    return everywhere ? bytes : bytes / this.nodes;
  }
}
