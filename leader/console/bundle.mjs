// Builds the console's files for the browser. Its libraries go into them, so the package needs none.

import { createHash } from 'node:crypto';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { build } from 'esbuild';
import { licensesOf, PACKAGE } from '../../esbuild.licenses.mjs';

const OUT = 'dist/console';
const STAMP = `${OUT}/inputs.json`;

function hashOf(files) {
  const hash = createHash('sha256');
  for (const file of files.filter(existsSync)) hash.update(file).update(readFileSync(file));
  return hash.digest('hex');
}

function isFresh() {
  if (!existsSync(STAMP)) return false;
  const { files, hash } = JSON.parse(readFileSync(STAMP, 'utf8'));
  return hash === hashOf(files);
}

export async function bundleConsole() {
  if (isFresh()) return;
  const { metafile } = await build({
    entryPoints: [
      { in: 'leader/console/main.tsx', out: 'console' },
      { in: 'leader/console/styles/console.css', out: 'console' },
      { in: 'leader/console/icon.svg', out: 'icon' },
    ],
    outdir: OUT,
    loader: { '.svg': 'copy' },
    bundle: true,
    minify: true,
    format: 'esm',
    target: 'es2023',
    legalComments: 'none',
    metafile: true,
  });
  const inputs = Object.keys(metafile.inputs);
  writeFileSync(`${OUT}/licenses.txt`, licensesOf(inputs));
  const settings = [
    'package-lock.json',
    'leader/console/bundle.mjs',
    'leader/console/tsconfig.json',
  ];
  const files = [...settings, ...inputs.filter((input) => !PACKAGE.test(input))];
  writeFileSync(STAMP, JSON.stringify({ files, hash: hashOf(files) }));
}
