// Preloaded into a node, through NODE_OPTIONS. A slice that ends a job while the folder
// SLICE_CRASHES has a file takes the file, and crashes.

const { readdirSync, rmSync } = require('node:fs');
const { parentPort } = require('node:worker_threads');

const { SLICE_CRASHES: folder } = process.env;

if (parentPort) {
  const post = parentPort.postMessage.bind(parentPort);
  parentPort.postMessage = (message, ...rest) => {
    const [file] = message.kind === 'ended' ? readdirSync(folder) : [];
    if (file === undefined) return post(message, ...rest);
    rmSync(`${folder}/${file}`);
    process.exit(7);
  };
}
