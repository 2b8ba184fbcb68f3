import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
import { licensesOf } from './esbuild.licenses.mjs';
import { bundleConsole } from './leader/console/bundle.mjs';

function generateMessages(protoFile) {
  const name = basename(protoFile, '.proto');
  const output = `proto/generated/${name}.js`;
  // Not by its time, which a copy of the folder makes new.
  const madeFrom = `proto/generated/${name}.source`;
  if (existsSync(madeFrom) && readFileSync(madeFrom).equals(readFileSync(protoFile))) return;
  const pbjs = createRequire(import.meta.url).resolve('protobufjs-cli/bin/pbjs');
  const flags = '--target static-module --wrap esm --dts --force-number --no-service --no-verify';
  execFileSync(process.execPath, [pbjs, ...flags.split(' '), '-r', name, '-o', output, protoFile]);
  copyFileSync(protoFile, madeFrom);
}

/** Nodes of another build are refused, and cached code of another build is never used. */
function buildId() {
  const hash = createHash('sha256');
  for (const file of globSync(['{leader,compute,shared}/**/*.ts', 'proto/*.proto']).sort()) {
    hash.update(file).update(readFileSync(file));
  }
  return hash.digest('hex').slice(0, 16);
}

mkdirSync('proto/generated', { recursive: true });
globSync('proto/*.proto').forEach(generateMessages);

const API = 'leader/api/main.ts';

/** Every start loads these. As their hundreds of files, they took a third of its time. */
const BUNDLED =
  /^(@grpc\/grpc-js|apache-arrow|commander|hyparquet|hyparquet-writer|lru-cache|protobufjs)$/;

/** Bundling turns each top-level const into a var, which V8 then loads and checks in hot loops. */
function withConstants(bundle) {
  const modules = bundle.split(/^(?=\/\/ \S+\.[cm]?[jt]s$)/m);
  return modules.map(restoreConstants).join('');
}

/** Those in capitals, and scratch arrays. Bundling may have put a number after a name. */
function restoreConstants(module) {
  const path = /^\/\/ ((?:leader|compute|shared)\/\S+\.ts)$/m.exec(module)?.[1];
  if (!path) return module;
  const arrays = readFileSync(path, 'utf8').matchAll(/^const (\w+) = new \w+Array\(/gm);
  const names = ['[A-Z][A-Z\\d_]*', ...Array.from(arrays, ([, name]) => `${name}\\d*`)];
  return module.replace(new RegExp(`^var (?=(?:${names.join('|')}) = )`, 'gm'), 'const ');
}

/** Gives the paths of the files that went in. */
async function bundle(options) {
  const { outputFiles, metafile } = await build({
    outbase: '.',
    outdir: 'dist',
    chunkNames: 'chunks/[name]-[hash]',
    bundle: true,
    splitting: true,
    platform: 'node',
    format: 'esm',
    target: 'node20.19',
    sourcemap: true,
    metafile: true,
    write: false,
    ...options,
  });
  for (const { path, text } of outputFiles) {
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, withConstants(text));
  }
  return Object.keys(metafile.inputs);
}

const { dependencies } = JSON.parse(readFileSync('package.json'));
const [inputs] = await Promise.all([
  bundle({
    entryPoints: globSync('{leader,compute}/*/main.ts', { ignore: API }),
    external: Object.keys(dependencies).filter((name) => !BUNDLED.test(name)),
    // For the CommonJS packages to load Node's own modules with.
    banner: {
      js: "import { createRequire as requireFor } from 'node:module'; const require = requireFor(import.meta.url);",
    },
  }),
  // A program must get record batches of the same apache-arrow that it imports itself.
  bundle({ entryPoints: [API], packages: 'external' }),
]);
writeFileSync('dist/licenses.txt', licensesOf(inputs));
copyFileSync('leader/api/declarations.ts', 'dist/leader/api/main.d.ts');
writeFileSync('dist/build.json', JSON.stringify({ id: buildId() }));
await bundleConsole();
