import { on } from 'node:events';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { configureLog, log } from '../../shared/log/log.ts';
import type { NodeSettings, NodeStatus } from '../../shared/rpc/node-launch.ts';
import { runNode } from './run-node.ts';
import { tuneV8 } from './tune-v8.ts';

// A node is always the child of a `shoal` command, which speaks for it and decides when it ends.
// It keeps only caches, so it has nothing to save on the way out.

function exitOrphaned(): never {
  log.error('a compute node is exiting, since the process that started it is gone');
  process.exit(1);
}

function tellParent(status: NodeStatus): Promise<void> {
  return new Promise((resolve) => {
    process.send?.(status, (error: Error | null) => (error ? exitOrphaned() : resolve()));
  });
}

if (!process.connected) exitOrphaned();
process.on('disconnect', exitOrphaned);
const drain = new AbortController();
process.on('SIGHUP', () => process.exit(0));
let terminations = 0;
process.on('SIGTERM', () => (++terminations > 1 ? process.exit(0) : drain.abort()));
// Ctrl-C reaches the whole process group, and may be meant for one query only.
process.on('SIGINT', () => {});

tuneV8();

const inbox = on(process, 'message');
const nextMessage = async <T>(): Promise<T> => (await inbox.next()).value[0];

const settings = await nextMessage<NodeSettings>();
if (settings.log) configureLog(settings.log, 'node');
const leader = nextMessage<string>();
nextMessage().then(() => drain.abort());
const limitDrain = () => setTimeout(() => process.exit(0), settings.drainTimeoutMs);
drain.signal.addEventListener('abort', limitDrain);

try {
  await runNode(settings, {
    leader,
    draining: drain.signal,
    onJoined: (address) => tellParent({ kind: 'joined', address }),
    onCutOff: ({ message }) => tellParent({ kind: 'cutOff', reason: message }),
  });
  process.exit(0);
} catch (error) {
  await tellParent({ kind: 'failed', error: ShoalError.from(error).toData() });
  process.exit(1);
}
