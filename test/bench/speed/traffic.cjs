// Preloaded into each process of a cluster. Counts the gRPC messages that it sends and receives, and
// tells the counts to whoever connects to the socket of its process id in BENCH_TRAFFIC.
const { createServer } = require('node:net');
const { join } = require('node:path');
const { Duplex } = require('node:stream');
const { isMainThread } = require('node:worker_threads');

/** A flag, and the length of the message that follows. */
const PREFIX_BYTES = 5;

const counts = { sent: 0, received: 0, sentBytes: 0, receivedBytes: 0, servedBytes: 0 };
const readers = new WeakMap();

/** Messages arrive cut and joined at any byte. */
function countReceived(stream, chunk) {
  const reader = readers.get(stream) ?? { prefix: [], bodyLeft: 0 };
  readers.set(stream, reader);
  counts.receivedBytes += chunk.length;
  let at = reader.bodyLeft;
  while (at < chunk.length) {
    if (reader.prefix.push(chunk[at++]) < PREFIX_BYTES) continue;
    counts.received++;
    at += Buffer.from(reader.prefix.splice(0)).readUInt32BE(1);
  }
  reader.bodyLeft = at - chunk.length;
}

/** grpc-js writes one message at a time. */
function countSent(stream, chunk) {
  counts.sent++;
  counts.sentBytes += chunk.length;
  if (stream.constructor.name === 'ServerHttp2Stream') counts.servedBytes += chunk.length;
}

function watch(method, count) {
  const original = Duplex.prototype[method];
  Duplex.prototype[method] = function (chunk, ...rest) {
    if (chunk && this.constructor.name.endsWith('Http2Stream')) count(this, chunk);
    return original.call(this, chunk, ...rest);
  };
}

if (isMainThread) {
  watch('push', countReceived);
  watch('write', countSent);
  createServer((socket) => socket.end(JSON.stringify(counts)))
    .listen(join(process.env.BENCH_TRAFFIC, `${process.pid}`))
    .unref();
}
