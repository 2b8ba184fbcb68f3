import { writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { appendSnapshot } from '../../../leader/attach/iceberg/append-snapshot.ts';
import { parseLoadedTable } from '../../../leader/attach/iceberg/loaded-table.ts';
import { lendVendedKeys } from '../../../leader/attach/iceberg/vended-secrets.ts';
import { readAvro } from '../../../shared/formats/avro/read-avro.ts';
import { Part } from '../../../shared/formats/iceberg/document.ts';
import { decodeManifestList } from '../../../shared/formats/iceberg/manifest-list.ts';
import { tempDir } from '../../harness/temp.ts';

const access = { secrets: [], signal: new AbortController().signal, counters: {} };

function tableOf(metadata: object, rest = {}) {
  const least = {
    'format-version': 1,
    'last-updated-ms': 1,
    'last-column-id': 1,
    schema: { type: 'struct', fields: [{ id: 1, name: 'n', type: 'int' }] },
    'partition-spec': [{ name: 'n', 'source-id': 1, transform: 'identity' }],
  };
  const reply = new Part({ metadata: { ...least, ...metadata }, ...rest });
  return parseLoadedTable({ namespace: ['a'], name: 't' }, reply, new Map());
}

test('an append to a snapshot without a manifest list describes its manifests', async () => {
  const location = tempDir();
  const append = (table, value: bigint) => {
    const partition = [{ sourceId: 1, transform: { kind: 'identity' }, value }];
    const file = { content: 'data', path: '/f', size: 9, rows: 5, partition, metrics: new Map() };
    const files = [{ ...file, sortedBy: [] }];
    return appendSnapshot({ snapshotId: value, table, files }, table, access);
  };
  const properties = { 'write.metadata.path': location };
  const [manifest] = (await append(tableOf({ location, properties }), 7n)).files;
  writeFileSync(manifest.path, manifest.bytes);
  const snapshots = [{ 'snapshot-id': 7, 'timestamp-ms': 1, manifests: [manifest.path] }];
  const { files } = await append(tableOf({ location, snapshots, 'current-snapshot-id': 7 }), 8n);

  expect(decodeManifestList(files[1].bytes, '')[1]).toMatchObject({
    path: manifest.path,
    size: manifest.bytes.length,
    snapshotId: 7n,
    tallies: { added: { files: 1, rows: 5 } },
    partitions: [{ containsNull: false, lower: Buffer.of(7, 0, 0, 0) }],
  });
  for (const { bytes } of files) {
    const { metadata } = readAvro(bytes);
    expect(String(metadata.get('format-version'))).toBe('1');
    expect(String(metadata.get('avro.schema'))).not.toContain('sequence_number');
  }
});

test("vended keys serve only the table's folders, and ours go to no vended endpoint", () => {
  const lent = (reply: object) => {
    const secrets = [];
    const context = { access, lend: (secret) => secrets.push(secret) };
    const table = tableOf({ location: 's3a://lake/t' }, reply);
    lendVendedKeys(table, { name: 'lake', takesVendedKeys: true }, context);
    return secrets.map(({ scopes, keys }) => `${scopes} ${keys.accessKeyId} ${keys.sessionToken}`);
  };
  const keys = (id: string) => ({ 's3.access-key-id': id, 's3.secret-access-key': 'hush' });
  const reply = {
    config: { ...keys('old'), 's3.session-token': 'of old' },
    'storage-credentials': [
      { prefix: 's3', config: keys('wide') },
      { prefix: 's3a://lake/t/data', config: keys('close') },
    ],
  };
  expect(lent(reply)).toEqual([
    's3://lake/t/ wide undefined',
    's3://lake/t/data/ close undefined',
    's3://lake/t/metadata/ wide undefined',
  ]);
  expect(lent({ config: { 's3.endpoint': 'http://127.0.0.1:1' } })).toEqual([]);
});
