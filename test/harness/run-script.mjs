// Runs a TypeScript file with the arguments that follow it, which Node 20 cannot do by itself.
import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { build } from 'esbuild';
import { setup } from './temp-root.mjs';

const [script] = process.argv.splice(2, 1);
// Inside the package, so that its dependencies and '#cli' resolve.
const outfile = resolve('.cache/scripts', script.replace(/\.ts$/, '.mjs'));
await build({
  entryPoints: [script],
  outfile,
  bundle: true,
  packages: 'external',
  platform: 'node',
  format: 'esm',
});
setup();
await import(pathToFileURL(outfile).href);
