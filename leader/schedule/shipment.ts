import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { StreamProgress, StreamReport } from '../../shared/task/stream-report.ts';
import type { Premise } from '../../shared/task/stream-task.ts';
import type { CompiledSegment } from '../compile/compiler.ts';
import type { DealtStream } from './deal-stream.ts';
import type { QueryRun } from './query-run.ts';
import { ReturnedRows } from './returned-rows.ts';

/** A stream that is ready to be sent. */
export interface Cargo {
  readonly prepared: DealtStream;
  readonly compiled: readonly CompiledSegment[];
}

/** A stream that has been sent to the nodes, and what comes back from each. */
export class Shipment {
  readonly stream: number;
  readonly returned: readonly ReturnedRows[];
  /** None rejects. */
  readonly reports: readonly Promise<StreamReport>[];
  onProgress: (node: number, progress: StreamProgress) => void = () => {};

  constructor(run: QueryRun, { prepared, compiled }: Cargo, premise?: Premise) {
    const tasks = run.tasks((node) =>
      prepared.tasks.map((byNode, at) => ({ ...byNode[node], codeHash: compiled[at].hash })),
    );
    const code = new Map(compiled.map((segment) => [segment.hash, segment.code]));
    this.stream = tasks[0].stream;
    this.returned = tasks.map(() => new ReturnedRows());
    this.reports = tasks.map(async (task, node): Promise<StreamReport> => {
      const returned = this.returned[node];
      const onProgress = (progress: StreamProgress) => this.onProgress(node, progress);
      try {
        return await run.nodes[node].run({ ...task, premise }, code, onProgress, returned.add);
      } catch (error) {
        return { outcome: 'failed', error: ShoalError.from(error).toData() };
      } finally {
        returned.end();
      }
    });
  }
}
