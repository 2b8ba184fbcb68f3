import { assert } from '../../shared/errors/assert.ts';
import { openEncoder } from '../../shared/formats/open-encoder.ts';
import { writableStorageFor } from '../../shared/storage/writable-for.ts';
import { numberedPath } from '../../shared/task/numbered-path.ts';
import type { Written } from '../../shared/task/write-spec.ts';
import type { Write, WriteTarget } from '../plan/write.ts';
import { Attempt, Rerun } from './attempt.ts';
import { runStreams } from './execute.ts';
import type { ExecutionContext, QueryRun } from './query-run.ts';
import { isFault, Reruns } from './reruns.ts';
import type { WriteOutcome } from './write-outcome.ts';
import { discardFiles, publishFiles, removeStrays } from './written-files.ts';

export function executeWrite(write: Write, context: ExecutionContext): Promise<WriteOutcome> {
  return new Reruns(write, context).complete(runWrite);
}

export async function runWrite(run: QueryRun): Promise<WriteOutcome> {
  const targets: Written[] = [];
  for await (const written of runStreams(run, () => fillTargets(run))) {
    targets.push(written);
  }
  return { targets, statistics: run.profile.statistics() };
}

async function* fillTargets(run: QueryRun): AsyncGenerator<Written> {
  const { root } = run.state.query;
  assert(root.kind === 'writes', 'a write ends in its targets');
  const { sinks } = root;
  for (;;) {
    const attempt = await Attempt.start(run, sinks);
    const written = await Promise.all(sinks.map((sink) => attempt.writtenTo(sink)));
    const files = written.flatMap((each) => each.files);
    try {
      await attempt.finish();
    } catch (error) {
      // A node that fails removes its own files, but another may have finished by then.
      await discardFiles(files, run);
      if (error instanceof Rerun) continue;
      if (isFault(error)) await Promise.all(sinks.map(({ target }) => removeStrays(target, run)));
      throw error;
    }
    run.clock.enter('commit');
    await publishFiles(files, run);
    for (const [at, { target }] of sinks.entries()) yield withSomeFile(written[at], target, run);
    return;
  }
}

/** An export of no rows still tells its columns, unless it has no partition to put them in. */
async function withSomeFile(written: Written, target: WriteTarget, run: QueryRun) {
  if (target.kind !== 'export' || written.rows > 0 || target.partitionBy.length > 0) return written;
  const path = 'file' in target.to ? target.to.file : numberedPath(target.to, '', 0, 0);
  const { pieces, metrics } = openEncoder(target.layout).finish();
  const bytes = Buffer.concat(pieces);
  const access = { secrets: run.secrets, signal: run.signal, counters: {} };
  await writableStorageFor(path, access).put(path, bytes);
  return { ...written, files: [{ path, size: bytes.length, rows: 0, group: 0, metrics }] };
}
