import fs from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { placeOf } from '../../../leader/backup/place.ts';
import { Points } from '../../../leader/backup/points.ts';
import { restore } from '../../../leader/backup/restore.ts';
import { takeBackup } from '../../../leader/backup/take-backup.ts';
import { verify } from '../../../leader/backup/verify.ts';
import { CatalogLog } from '../../../leader/catalog/catalog-log.ts';
import { entryPath } from '../../../leader/catalog/log-file.ts';
import { localWritable } from '../../../shared/storage/local-writable.ts';
import { shoal } from '../../harness/cli.ts';
import { diskFaults } from '../../harness/disk-faults.ts';
import { failureOf } from '../../harness/failure.ts';
import { tempDir } from '../../harness/temp.ts';
import { filesUnder, series, startWarehouse, type TestWarehouse } from '../tables/warehouse.ts';

let warehouse: TestWarehouse;
let data: string;
/** A copy of the warehouse from before its last commit. */
let stale: string;

beforeAll(async () => {
  warehouse = await startWarehouse();
  data = warehouse.data;
  await warehouse.run(`CREATE TABLE t AS FROM ${series(1, 9)}`, 'DELETE FROM t WHERE i = 1');
  stale = copyOf(data);
  await warehouse.run('INSERT INTO t VALUES (10)');
});
afterAll(() => warehouse?.stop());

const place = (flag: string, path: string) => placeOf(flag, path, new AbortController().signal);
const backUp = (to: string, from = data) =>
  takeBackup(place('--data', from), place('--to', to), expect.unreachable);
const restoreTo = (to: string, from: string, point?: number) =>
  restore(place('--from', from), place('--data', to), point);
const openAsLeader = (root: string) => CatalogLog.open(root, localWritable, expect.unreachable);
const tableFiles = (root: string) =>
  filesUnder(`${root}/tables`).filter((name) => !name.endsWith('.tmp'));
const dataFile = (root: string) => `${root}/tables/${tableFiles(root)[0]}`;
const POINT = 'points/0000000001.jsonl';

/** Of the lasting files alone: a running leader replaces those of its history. */
function copyOf(root: string) {
  const copy = tempDir();
  fs.cpSync(root, copy, { recursive: true, filter: (path) => !path.endsWith('catalog/history') });
  return copy;
}

async function newBackup() {
  const backup = tempDir();
  await backUp(backup);
  return backup;
}

async function verifyAll(backup: string) {
  const points = new Points(place('--from', backup));
  const numbers = await points.restorable();
  for (const number of numbers) await verify(points.place, await points.choose(number));
  return numbers;
}

async function refusalOf(work: Promise<unknown>) {
  const { sqlState, text } = await failureOf(work);
  return `${sqlState} ${text.replaceAll('\n', ' ')}`;
}

function flipByte(path: string) {
  const bytes = fs.readFileSync(path);
  bytes[bytes.length - 9] ^= 1;
  fs.writeFileSync(path, bytes);
}

function folderWith(name: string) {
  const folder = tempDir();
  fs.writeFileSync(join(folder, name), 'mine');
  return folder;
}

describe('a backup', () => {
  test('refuses a place that is something else, and leaves it as it is', async () => {
    const [other, othersBackup] = [tempDir(), tempDir()];
    await openAsLeader(other);
    await backUp(othersBackup, other);
    for (const [to, refusal, from] of [
      [other, /^58P02 .* holds a warehouse/],
      [othersBackup, /^58P02 .* the backup of another warehouse/],
      [folderWith('notes.txt'), /^58P02 .* other files, such as ".*notes.txt"/],
      [await newBackup(), /^55000 .* point 1 has commits that this copy/, stale],
      [tempDir(), /^58P01 there is no warehouse in/, join(tempDir(), 'typo')],
    ]) {
      const before = filesUnder(to);
      expect(await refusalOf(backUp(to, from))).toMatch(refusal);
      expect(filesUnder(to)).toEqual(before);
    }
    const link = join(tempDir(), 'link');
    fs.symlinkSync(data, link);
    expect(await refusalOf(backUp(`${link}/b`))).toMatch(/^22023 --to .* lies inside --data/);
    expect(await refusalOf(backUp(`${data}/`))).toMatch(/^22023 .* is the same place as/);
    expect(() => place('--to', 's3:/vault')).toThrow('--to must be a folder or an s3:// URL');
    expect(await refusalOf(openAsLeader(othersBackup))).toMatch(/is a backup.*restore/);
  });

  test.each([
    ['is missing', fs.rmSync],
    ['has changed', (path) => fs.truncateSync(path, 10)],
  ])("names a warehouse's file that %s, and adds no point", async (fault, harm) => {
    const [copy, backup] = [copyOf(data), tempDir()];
    const path = dataFile(copy);
    harm(path);
    expect(await refusalOf(backUp(backup, copy))).toContain(`"${path}" ${fault}`);
    expect(await refusalOf(restoreTo(tempDir(), backup))).toMatch(/no backup to .* has finished/);
  });

  test('that is killed or meets a full disk leaves the last point, and is resumed', async () => {
    const [backup, faults] = [tempDir(), diskFaults()];
    await backUp(backup, stale);
    const run = () => shoal(['backup', '--data', data, '--to', backup], { env: faults.env });
    faults.arm({ at: 1, matching: '^write', error: 'ENOSPC' });
    expect((await run()).stderr).toContain('ERROR 53100');
    expect(filesUnder(backup).filter((name) => name.endsWith('.tmp'))).toEqual([]);
    faults.arm({ at: 1, matching: '^link .*points', kill: 'writer' });
    expect(await run()).toMatchObject({ status: null, stdout: '' });
    expect(await verifyAll(backup)).toEqual([1]);
    expect((await backUp(backup)).copied.files).toBe(0);
    expect(await verifyAll(backup)).toEqual([1, 2]);
    expect(tableFiles(backup)).toEqual(tableFiles(data));
  });

  test('syncs each file and its name before the point, and the point before it ends', async () => {
    const [backup, faults] = [tempDir(), diskFaults()];
    faults.arm({ at: 1 });
    await shoal(['backup', '--data', data, '--to', backup], { env: faults.env });
    const steps = faults.disarm();
    expect(steps.filter((step) => step.includes(data))).toEqual([]);
    const commit = steps.findIndex((step) => /^link .*points/.test(step));
    const renames = [...steps.entries()].filter(([, step]) => step.startsWith('rename'));
    expect(renames).toHaveLength(tableFiles(data).length);
    for (const [at, step] of renames) {
      const [, draft, path] = step.split(' ');
      expect(steps.slice(0, at)).toContain(`sync ${draft}`);
      expect(steps.slice(at, commit)).toContain(`sync ${join(path, '..')}`);
    }
    expect(steps.slice(commit)).toContain(`sync ${backup}/points`);
  });

  test('beside others, with commits and removals between them, leaves every point whole', async () => {
    const backup = tempDir();
    await Promise.all([1, 2, 3].map(() => backUp(backup)));
    expect(await verifyAll(backup)).toEqual([1, 2, 3]);
    await warehouse.run('CREATE TABLE busy AS SELECT 0 AS n');
    let isBusy = true;
    const backups = [1, 2].map(async (keep) => {
      while (isBusy) await (await backUp(backup)).reclaim(keep);
    });
    for (let turn = 0; turn < 5; turn++) {
      await warehouse.run('UPDATE busy SET n = n + 1');
      await warehouse.purge('busy');
    }
    isBusy = false;
    await Promise.all(backups);
    expect((await verifyAll(backup)).length).toBeLessThanOrEqual(2);
  });

  test('keeps a dropped table until --keep removes the last point that has it', async () => {
    await warehouse.run('CREATE TABLE dear AS SELECT 42 AS k');
    const id = (await warehouse.folder('dear')).split('/').at(-1);
    const hasDear = (root: string) => tableFiles(root).some((name) => name.startsWith(id));
    const [backup, restored] = [await newBackup(), tempDir()];
    await warehouse.run('DROP TABLE dear');
    await warehouse.purge();
    await (await backUp(backup)).reclaim(2);
    const { stdout } = await shoal(['restore', '--from', backup, '--list']);
    expect(stdout).toMatch(/^point 1 of \d{4}-.*\npoint 2 of .*\n$/);
    await restoreTo(restored, backup, 1);
    expect(hasDear(restored)).toBe(true);

    const [old, young] = ['old', 'young'].map((name) => `${backup}/tables/${id}/data/.${name}.tmp`);
    for (const draft of [old, young]) fs.writeFileSync(draft, '');
    fs.utimesSync(old, 0, 0);
    const pruned = await shoal(['backup', '--data', data, '--to', backup, '--keep', '2']);
    expect(pruned.stdout).toMatch(/copied 0 files .*\nremoved 1 older point and/);
    expect(tableFiles(backup)).toEqual(tableFiles(data));
    expect([old, young].map(fs.existsSync)).toEqual([false, true]);
    expect(await verifyAll(backup)).toEqual([2, 3]);
    expect(await refusalOf(restoreTo(tempDir(), backup, 1))).toContain('no restore point 1');
  });

  test('goes on from a warehouse that was restored from its newest point, and no older', async () => {
    const [backup, older, newer] = [tempDir(), tempDir(), tempDir()];
    await backUp(backup, stale);
    await backUp(backup);
    await Promise.all([restoreTo(older, backup, 1), restoreTo(newer, backup)]);
    expect(await refusalOf(backUp(backup, older))).toMatch(/^55000/);
    expect((await backUp(backup, newer)).copied.files).toBe(0);
    expect((await backUp(backup, newer)).point.number).toBe(4);
    expect(await refusalOf(backUp(backup))).toMatch(/^55000/);
  });
});

describe('a restore', () => {
  test("brings back any catalog object, under the catalog's format version for it", async () => {
    const [root, backup, restored] = [tempDir(), tempDir(), tempDir()];
    const log = await openAsLeader(root);
    const object = { kind: 'attachment', id: 'a', name: 'crm', type: 'postgres', sealed: 'x' };
    await log.commit('attach', () => [{ id: 'a', object, definedBy: 'attach' }]);
    await backUp(backup, root);
    await restoreTo(restored, backup);
    expect((await openAsLeader(restored)).known.live()).toEqual(log.known.live());
    expect(JSON.parse(fs.readFileSync(entryPath(restored, 1), 'utf8')).formatVersion).toBe(3);
  });

  test('refuses a place that is in use, and one that is no backup', async () => {
    const backup = await newBackup();
    for (const [to, from, refusal] of [
      [stale, backup, /^58P02 .* holds a warehouse/],
      [folderWith('notes.txt'), backup, /^58P02 .*notes.txt/],
      [`${backup}/inner`, backup, /^22023 --data .* lies inside --from/],
      [tempDir(), tempDir(), /^58P01 there is no backup/],
      [tempDir(), stale, /^58P01 .* It is a warehouse/],
    ]) {
      const before = filesUnder(to);
      expect(await refusalOf(restoreTo(to, from))).toMatch(refusal);
      expect(filesUnder(to)).toEqual(before);
    }
    await restoreTo(folderWith('cluster-secret'), backup);
  });

  test.each([
    ['is missing', fs.rmSync],
    ['is damaged: it has 10 bytes', (path) => fs.truncateSync(path, 10)],
    ['is damaged: its checksum', flipByte],
  ])('names a file that %s, which the next backup mends', async (fault, harm) => {
    const [backup, restored] = [await newBackup(), tempDir()];
    const path = dataFile(backup);
    harm(path);
    const refusal = `XX001 the backup's file "${path}" ${fault}`;
    expect(await refusalOf(verifyAll(backup))).toContain(refusal);
    expect(await refusalOf(restoreTo(restored, backup))).toContain(refusal);
    fs.rmSync(path, { force: true });
    expect((await backUp(backup)).copied.files).toBe(1);
    await restoreTo(restored, backup, 1);
  });

  test('names a point that is damaged or too new', async () => {
    const backup = await newBackup();
    const text = fs.readFileSync(`${backup}/${POINT}`, 'utf8');
    for (const [changed, refusal] of [
      [text.replace('"size":', '"size":1'), /^XX001 .*1.jsonl" is damaged/],
      ['', /^XX001 .*1.jsonl" is damaged/],
      [text.replace('"formatVersion":1', '"formatVersion":2'), /^0A000 .* format version 2/],
    ]) {
      fs.writeFileSync(`${backup}/${POINT}`, changed);
      expect(await refusalOf(restoreTo(tempDir(), backup))).toMatch(refusal);
    }
  });

  test('that is killed leaves no warehouse, and is resumed', async () => {
    const [backup, restored, faults] = [await newBackup(), tempDir(), diskFaults()];
    faults.arm({ at: 1, matching: '^link .*0000.json', kill: 'writer' });
    await shoal(['restore', '--from', backup, '--data', restored], { env: faults.env });
    expect(await refusalOf(openAsLeader(restored))).toMatch(/^55000 .* not finished/);
    await warehouse.run('CREATE TABLE later (k INT)');
    await backUp(backup);
    expect(await refusalOf(restoreTo(restored, backup))).toContain('Finish that with --point 1');
    flipByte(dataFile(restored));
    expect((await restoreTo(restored, backup, 1)).copied.files).toBe(1);
    await openAsLeader(restored);
  });
});

test('a plain copy of a running warehouse works or names the fix, and leaves the original alone', async () => {
  const tables = ['lacks_metadata', 'lacks_data', 'whole', 'dropped'];
  await warehouse.run(...tables.map((name) => `CREATE TABLE ${name} AS FROM ${series(1, 4)}`));
  await warehouse.run('DELETE FROM whole WHERE i = 1');
  const copy = copyOf(data);
  // `cp` comes to the catalog, and to one table's metadata, only after these commits.
  await warehouse.run('INSERT INTO lacks_metadata VALUES (5)', 'INSERT INTO lacks_data VALUES (5)');
  for (const late of [`${data}/catalog/log`, `${await warehouse.folder('lacks_data')}/metadata`]) {
    fs.cpSync(late, late.replace(data, copy), { recursive: true });
  }
  const contents = () => tableFiles(data).map((name) => fs.readFileSync(`${data}/tables/${name}`));
  const before = contents();
  const { run, purge, stop } = await startWarehouse(copy);
  try {
    for (const table of tables.slice(0, 2)) {
      const refusal = await refusalOf(run(`FROM ${table}`));
      expect(refusal).toMatch(new RegExp(`"${copy}/tables/.* copied while in use.* shoal backup`));
    }
    await run(
      'UPDATE whole SET i = 9 WHERE i = 2',
      'DROP TABLE lacks_metadata, lacks_data, dropped',
    );
    await purge();
    expect((await run('FROM whole ORDER BY i')).join()).toBe('3,4,9');
  } finally {
    await stop();
  }
  expect(contents()).toEqual(before);
});
