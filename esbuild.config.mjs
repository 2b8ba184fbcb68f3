import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, dirname } from 'node:path';
import { build } from 'esbuild';
import { globSync } from 'tinyglobby';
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

const { outputFiles } = await build({
  entryPoints: globSync('{leader,compute}/*/main.ts'),
  outbase: '.',
  outdir: 'dist',
  chunkNames: 'chunks/[name]-[hash]',
  bundle: true,
  splitting: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
  target: 'node20.19',
  sourcemap: true,
  write: false,
});
for (const { path, text } of outputFiles) {
  mkdirSync(dirname(path), { recursive: true });
  // Bundling turns each top-level const into a var, which V8 then loads and checks in hot loops.
  writeFileSync(path, text.replace(/^var (?=[A-Z][A-Z\d_]* = )/gm, 'const '));
}
copyFileSync('leader/api/declarations.ts', 'dist/leader/api/main.d.ts');
writeFileSync('dist/build.json', JSON.stringify({ id: buildId() }));
await bundleConsole();
