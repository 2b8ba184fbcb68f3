// Preloaded into a leader and its nodes, through NODE_OPTIONS. It numbers their steps of writing to
// disk, and at the step that the test has chosen makes the disk fail or kills a process.

const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { constants } = require('node:os');

const { DISK_FAULTS: folder } = process.env;

function step(name) {
  if (!fs.existsSync(`${folder}/plan`)) return;
  const { at, fault } = JSON.parse(fs.readFileSync(`${folder}/plan`, 'utf8'));
  fs.appendFileSync(`${folder}/steps`, `${name}\n`);
  const count = fs.readFileSync(`${folder}/steps`, 'utf8').split('\n').length - 1;
  if (count < at) return;
  const isNode = process.send !== undefined;
  if (fault === 'kill leader') process.kill(isNode ? process.ppid : process.pid, 'SIGKILL');
  if (fault === 'kill writer') process.kill(process.pid, 'SIGKILL');
  // A disk stays full, and an I/O error passes.
  if (fault === 'ENOSPC' || (fault === 'EIO' && count === at)) {
    throw Object.assign(new Error(fault), { code: fault, errno: -constants.errno[fault] });
  }
}

function intercept(owner, name, after = () => {}) {
  const original = owner[name];
  owner[name] = async function (...args) {
    if (name !== 'open' || args[1] !== 'r') step(name);
    const result = await original.apply(this, args);
    after(result);
    return result;
  };
}

intercept(fs.promises, 'link');
intercept(fs.promises, 'rename');
intercept(fs.promises, 'open', (handle) => {
  intercept(handle, 'writev');
  intercept(handle, 'sync');
});
syncBuiltinESMExports();
