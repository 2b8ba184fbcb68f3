import { defined } from '../../shared/errors/assert.ts';
import type { CodeDelta } from '../../shared/rpc/cluster-protocol.ts';
import type { StreamTask } from '../../shared/task/stream-task.ts';

/** The modules that the leader has sent. The leader keeps it bounded. */
export class CodeStore {
  private readonly modules = new Map<string, string>();

  /** Applies the delta that came with a task, and gives the task's modules by hash. */
  modulesFor(task: StreamTask, delta: CodeDelta): Map<string, string> {
    for (const [hash, code] of delta.add) this.modules.set(hash, code);
    const needed = new Map<string, string>();
    for (const { codeHash } of task.segments) {
      needed.set(codeHash, defined(this.modules.get(codeHash), `module ${codeHash}`));
    }
    for (const hash of delta.evict) this.modules.delete(hash);
    return needed;
  }
}
