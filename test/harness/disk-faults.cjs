// Preloaded into a leader and its nodes, through NODE_OPTIONS. It lists their steps of writing to
// disk, and at the step that the test has chosen makes the disk fail or kills a process.

const fs = require('node:fs');
const { syncBuiltinESMExports } = require('node:module');
const { constants } = require('node:os');

const { DISK_FAULTS: folder } = process.env;

function step(name, ...paths) {
  if (!fs.existsSync(`${folder}/plan`)) return;
  const { at, matching = '', error, kill } = JSON.parse(fs.readFileSync(`${folder}/plan`, 'utf8'));
  const line = [name, ...paths].join(' ');
  // The query history is written at moments of its own, and is no step of a statement.
  if (line.includes('/catalog/history') && !matching.includes('history')) return;
  if (!new RegExp(matching).test(line)) return;
  fs.appendFileSync(`${folder}/steps`, `${line}\n`);
  const count = fs.readFileSync(`${folder}/steps`, 'utf8').split('\n').length - 1;
  if (count < at) return;
  if (kill) {
    fs.rmSync(`${folder}/plan`, { force: true });
    process.kill(kill === 'writer' ? process.pid : kill, 'SIGKILL');
  }
  // A disk stays full, though files can be removed from it. An I/O error passes.
  if (error === 'ENOSPC' ? name !== 'rm' : error && count === at) {
    throw Object.assign(new Error(error), { code: error, errno: -constants.errno[error] });
  }
}

function before(owner, name, note) {
  const original = owner[name];
  owner[name] = async function (...args) {
    note(...args);
    return original.apply(this, args);
  };
}

before(fs.promises, 'link', (from, to) => step('link', from, to));
before(fs.promises, 'rename', (from, to) => step('rename', from, to));
before(fs.promises, 'rm', (path) => step('rm', path));

const { open } = fs.promises;
fs.promises.open = async (path, flags) => {
  if (flags !== 'r') step('open', path);
  const handle = await open(path, flags);
  before(handle, 'writev', () => step('write', path));
  before(handle, 'sync', () => step('sync', path));
  return handle;
};
syncBuiltinESMExports();
