import { parentPort, workerData } from 'node:worker_threads';
import { defined } from '../../shared/errors/assert.ts';
import { deskOffset, ROOMS } from '../../shared/memory/annex.ts';
import { GarbageWatch } from '../../shared/memory/garbage-watch.ts';
import { Pool } from '../../shared/memory/pool.ts';
import { placeDesk } from '../../shared/runtime/compiled/desk.ts';
import { enterSlabs, homeIn } from '../../shared/wasm/sites.ts';
import { tierIn } from '../lower/tiered-kernel.ts';
import { SpillSpace } from '../spill/spill-space.ts';
import { type FromSlice, RECLAIM } from './protocol.ts';
import { Slice } from './slice.ts';

const port = defined(parentPort, 'node for this slice');
const post = (message: FromSlice) => port.postMessage(message);
const pool = new Pool(workerData.pool);
enterSlabs(pool.handle.slabs, workerData.index);
if (workerData.index < ROOMS)
  placeDesk(pool.firstSlab, deskOffset(pool.firstSlab, workerData.index));
const answer = new Int32Array(new SharedArrayBuffer(Int32Array.BYTES_PER_ELEMENT));

// The one time that a slice waits: the other choice is to fail a query while caches hold the pool.
pool.reclaim = (bytes) => {
  Atomics.store(answer, 0, RECLAIM.asked);
  post({ kind: 'reclaim', bytes, answer });
  Atomics.wait(answer, 0, RECLAIM.asked);
  return Atomics.load(answer, 0) === RECLAIM.freed;
};

const garbage = new GarbageWatch(pool, workerData.otherBytes);
const home = homeIn(pool.firstSlab);
const tier = home && tierIn(home);
const slice = new Slice(pool, new SpillSpace(workerData.spill), garbage, post, tier);
port.on('message', (message) => slice.receive(message));
post({ kind: 'ready' });
