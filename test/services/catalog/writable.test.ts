import { randomBytes } from 'node:crypto';
import { readdirSync } from 'node:fs';
import { afterAll, afterEach, beforeAll, describe, expect, test } from 'vitest';
import { writableStorageFor } from '../../../shared/storage/writable-for.ts';
import { KEYS, type Minio, startMinio } from '../../harness/minio.ts';
import { startProxy, type TestProxy } from '../../harness/proxy.ts';
import { tempDir } from '../../harness/temp.ts';

let minio: Minio;
let proxy: TestProxy;
beforeAll(async () => {
  minio = await startMinio();
  await minio.createBucket('shed');
  proxy = await startProxy(minio.port);
});
afterEach(() => proxy.reset());
afterAll(async () => {
  await proxy?.stop();
  await minio?.stop();
});

function storageAt(root: string) {
  const secrets = [{ label: 'test', scopes: [''], keys: KEYS, endpoint: proxy.url }];
  return writableStorageFor(root, { secrets, signal: new AbortController().signal, counters: {} });
}

async function pathsUnder(folder: string) {
  const paths: string[] = [];
  for await (const { path } of storageAt(folder).walk(folder))
    paths.push(path.slice(folder.length));
  return paths;
}

const LARGE = randomBytes(17 * 2 ** 20);

async function upload(path: string, bytes = LARGE) {
  const file = storageAt(path).create(path);
  await file.append([bytes.subarray(0, 5), bytes.subarray(5, 5)]);
  await file.append([bytes.subarray(5)]);
  return file;
}

describe.each([tempDir(), 's3://shed/a b+ü'])('%s', (root) => {
  test('one of many racing writers takes a name', async () => {
    const [storage, path] = [storageAt(root), `${root}/race/entry`];
    const texts = ['a', 'b', 'c', 'd', 'e', 'f'];
    const won = await Promise.all(
      texts.map((text) => storage.putIfAbsent(path, Buffer.from(text))),
    );
    expect(texts.filter((_, at) => won[at])).toEqual([`${await storage.get(path)}`]);
    expect(await pathsUnder(`${root}/race`)).toEqual(['/entry']);
  });

  test('files are listed in order, and removed', async () => {
    const [storage, folder] = [storageAt(root), `${root}/list`];
    const names = ['/a-b', '/a/x', '/a/y/z', '/b'];
    for (const name of [...names, '-other/c']) await storage.put(folder + name, Buffer.alloc(0));
    expect(await pathsUnder(folder)).toEqual(names);
    await storage.remove([`${folder}/b`, `${folder}/absent`]);
    await storage.removeFolder(`${folder}/a`);
    expect(await pathsUnder(folder)).toEqual(['/a-b']);
    expect(await storage.get(`${folder}/b`)).toBeUndefined();
  });

  test('a large file replaces another only when it is finished', async () => {
    const [storage, path] = [storageAt(root), `${root}/large/file`];
    await storage.put(path, Buffer.from('old'));
    await (await upload(path)).abort();
    const file = await upload(path);
    expect(`${await storage.get(path)}`).toBe('old');
    await file.finish();
    expect(LARGE.equals(await storage.get(path))).toBe(true);
    expect(await pathsUnder(`${root}/large`)).toEqual(['/file']);
  });
});

test('an upload in parts survives the loss of the first reply to each request', async () => {
  const seen = new Set<string>();
  proxy.fault = ({ method, url }) => {
    if (method === 'GET' || seen.has(method + url)) return undefined;
    seen.add(method + url);
    return 'lost';
  };
  await (await upload('s3://shed/lost')).finish();
  expect(seen.size).toBe(5);
  expect(LARGE.equals(await storageAt('s3://shed').get('s3://shed/lost'))).toBe(true);
});

test('a file is not written over a folder, nor under a file', async () => {
  const root = tempDir();
  const storage = storageAt(root);
  await storage.put(`${root}/folder/file`, Buffer.from('x'));
  for (const path of [`${root}/folder`, `${root}/folder/file/below`]) {
    await expect(storage.put(path, Buffer.from('y'))).rejects.toMatchObject({
      sqlState: '58030',
      message: expect.stringContaining(path),
    });
  }
  expect(readdirSync(root, { recursive: true })).toEqual(['folder', 'folder/file']);
});
