import { randomBytes } from 'node:crypto';
import { readFile } from 'node:fs/promises';
import { createRequire } from 'node:module';
import { promisify } from 'node:util';
import { gzip } from 'node:zlib';
import type { Exchange } from './exchange.ts';

/** What `leader/console/bundle.mjs` makes, with the type of each. */
const FILES = {
  'console.js': 'text/javascript',
  'console.css': 'text/css',
  'icon.svg': 'image/svg+xml',
  'licenses.txt': 'text/plain',
};

type FileName = keyof typeof FILES;

const loaded = new Map<FileName, { plain: Buffer; zipped: Buffer }>();

export function isFile(name: string): name is FileName {
  return Object.hasOwn(FILES, name);
}

export async function sendFile(exchange: Exchange, name: FileName): Promise<void> {
  const file = loaded.get(name) ?? (await load(name));
  const takesGzip = /\bgzip\b/.test(exchange.request.headers['accept-encoding'] ?? '');
  if (takesGzip) exchange.send(200, FILES[name], file.zipped, { 'content-encoding': 'gzip' });
  else exchange.send(200, FILES[name], file.plain);
}

async function load(name: FileName) {
  const plain = await readFile(createRequire(import.meta.url).resolve(`#console/${name}`));
  const file = { plain, zipped: await promisify(gzip)(plain) };
  loaded.set(name, file);
  return file;
}

/** Its links are relative, so that a proxy may serve it under any path. */
export function sendPage(exchange: Exchange): void {
  // The editor writes a style sheet of its own.
  const nonce = randomBytes(16).toString('base64');
  const policy = [
    "default-src 'none'",
    "script-src 'self'",
    `style-src 'self' 'nonce-${nonce}'`,
    "img-src 'self'",
    "connect-src 'self'",
    "base-uri 'none'",
    "form-action 'none'",
    "frame-ancestors 'none'",
    "require-trusted-types-for 'script'",
  ];
  const page = `<!doctype html>
<html lang="en">
  <head>
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Shoal</title>
    <link rel="icon" href="icon.svg">
    <link rel="stylesheet" href="console.css" nonce="${nonce}">
    <script type="module" src="console.js"></script>
  </head>
  <body><noscript>The console needs JavaScript.</noscript></body>
</html>
`;
  exchange.send(200, 'text/html', page, { 'content-security-policy': policy.join('; ') });
}
