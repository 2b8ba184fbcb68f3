import type { SinkSpec } from '../../shared/task/stream-task.ts';
import type { WriteOutput } from '../../shared/task/write-spec.ts';
import { bucketingOf } from '../distribute/join-inputs.ts';
import { positionOf, sortKeysOf, type WriteSink } from '../distribute/physical-plan.ts';
import type { Sink } from '../distribute/segments.ts';
import type { ColumnId } from '../plan/expr.ts';
import { type Facts, shapeOf } from '../specialize/facts.ts';
import { windowOrderOf } from '../specialize/specialize-windows.ts';
import type { QueryState } from './query-state.ts';
import { groupsOf, routingOf } from './routings.ts';

/** The one channel that a stream returns rows on. */
export const RETURN_CHANNEL = 0;

const MAX_FILE_BYTES = 512 << 20;

export function sinkSpecOf(sink: Sink, facts: readonly Facts[], state: QueryState): SinkSpec {
  const shapes = facts.map(shapeOf);
  const position = (id: ColumnId) => positionOf(sink.columns, id);
  switch (sink.kind) {
    case 'gather': {
      const order = sortKeysOf(sink.order, sink.columns);
      const { limit, skip } = sink;
      return { kind: 'return', channel: RETURN_CHANNEL, shapes, order, limit, skip };
    }
    case 'save':
      return {
        kind: 'save',
        buffer: sink.buffer,
        shapes,
        partitionBy: sink.partitionBy.map(position),
        routing: routingOf(sink, state),
        countsBuckets: state.addresses.length > 1 && bucketingOf(sink) !== undefined,
        sampled: sink.sampled?.map(position),
        readBy: sink.readBy && windowOrderOf(sink.readBy, sink.columns),
      };
    case 'write': {
      const groups = sink.grouped && groupsOf(sink.grouped, state);
      return { kind: 'write', shapes, output: outputOf(sink), groups };
    }
  }
}

function outputOf({ target, order: keys, columns }: WriteSink): WriteOutput {
  const order = sortKeysOf(keys, columns);
  switch (target.kind) {
    case 'insert': {
      const { folder, layout, gathersStatistics, partitionBy = [] } = target;
      const limits = { partitionBy, maxFileBytes: MAX_FILE_BYTES };
      return { kind: 'rows', to: { folder }, layout, order, gathersStatistics, ...limits };
    }
    case 'export': {
      const { to, layout, partitionBy } = target;
      const maxFileBytes = 'file' in to ? Infinity : (target.maxFileBytes ?? MAX_FILE_BYTES);
      return {
        kind: 'rows',
        to,
        layout,
        order,
        partitionBy,
        maxFileBytes,
        gathersStatistics: false,
      };
    }
    case 'delete': {
      const { folder, files, refuseRepeats } = target;
      return {
        kind: 'deletes',
        to: { folder },
        paths: files.map(({ path }) => path),
        refuseRepeats,
      };
    }
    case 'analyze':
      return { kind: 'sketch', fields: target.fields };
  }
}
