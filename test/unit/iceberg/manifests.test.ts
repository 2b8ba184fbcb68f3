import { crc32, gzipSync } from 'node:zlib';
import { Encoder } from '@toondepauw/node-zstd';
import { compressSync } from 'snappy';
import { describe, expect, test } from 'vitest';
import { deleteMatcher } from '../../../leader/sources/iceberg/match-deletes.ts';
import { shareFile } from '../../../leader/sources/iceberg/share-file.ts';
import { readAvro } from '../../../shared/formats/avro/read-avro.ts';
import { encodeManifest } from '../../../shared/formats/iceberg/encode-manifest.ts';
import { decodeManifest } from '../../../shared/formats/iceberg/manifest.ts';
import {
  decodeManifestList,
  encodeManifestList,
} from '../../../shared/formats/iceberg/manifest-list.ts';
import { decodeMetadata } from '../../../shared/formats/iceberg/metadata.ts';
import { DELETED_PATH_ID, type LiveFile } from '../../../shared/formats/iceberg/model.ts';
import { BIGINT } from '../../../shared/types/sql-type.ts';

const KEY = { id: 1, name: 'clé', type: BIGINT, required: false, children: [] };
const BUCKET = { sourceId: 1, transform: { kind: 'bucket', count: 16 } } as const;
const SNAPSHOT = 2n ** 63n - 1n;

function fileOf(path: string, rest: Partial<LiveFile> = {}): LiveFile {
  const bare = { size: 1000, rows: 10, partition: [], metrics: new Map(), sortedBy: [] };
  return { content: 'data', path, recordedPath: path, sequence: 2, ...bare, ...rest };
}

describe('a manifest', () => {
  const schema = { id: 0, fields: [KEY] };
  const spec = { id: 1, fields: [{ id: 1000, name: 'clé bucket', ...BUCKET }] };
  const sortOrders = [{ id: 1, sortedBy: [1] }];
  const layout = { schemas: [schema], specs: [spec], sortOrders };
  const metrics = new Map([[1, { nullCount: 0, lower: -SNAPSHOT, upper: 2n ** 53n + 1n }]]);
  const entries = [3n, null].map((value) => ({
    status: 'existing' as const,
    snapshotId: SNAPSHOT,
    fileSequence: 3,
    file: fileOf(`/t/${value}`, { partition: [{ ...BUCKET, value }], metrics, sortedBy: [1] }),
  }));
  const { bytes, manifest } = encodeManifest(entries, {
    path: '/m',
    snapshotId: 7n,
    sequence: 9,
    schema,
    spec,
    sortOrders,
  });
  const decode = (from) => decodeManifest(from, manifest, layout, (path) => path);

  test('and its list keep ids and bounds exactly', () => {
    expect(decode(bytes)).toMatchObject(entries);
    expect(manifest).toMatchObject({ minSequence: 2, partitions: [{ containsNull: true }] });
    const list = encodeManifestList([manifest], { id: SNAPSHOT, sequence: 9 });
    expect(decodeManifestList(list, '/l')).toEqual([manifest]);
  });

  test('that is cut short or has a byte changed is read, or refused by name', () => {
    expect(() => decode(bytes.subarray(0, -1))).toThrow('manifest "/m" is damaged');
    for (let at = 0; at < bytes.length; at += 7) {
      const damaged = Uint8Array.from(bytes, (byte, index) => (index === at ? byte ^ 0x85 : byte));
      try {
        decode(damaged);
      } catch (error) {
        expect(String(error)).toContain('the Iceberg manifest "/m"');
      }
    }
  });
});

describe('Avro', () => {
  const sized = (bytes) => Buffer.concat([Buffer.of(bytes.length * 2), Buffer.from(bytes)]);
  function container(codec, block) {
    const header = ['avro.schema', '{"type":"array","items":"long"}', 'avro.codec', codec].map(
      sized,
    );
    const sync = Buffer.alloc(16, 9);
    return Buffer.concat([
      Buffer.from('Obj\x01\x04'),
      ...header,
      Buffer.of(0),
      sync,
      Buffer.of(2),
      sized(block),
      sync,
    ]);
  }
  // The spec's array of 3 and 27.
  const plain = Buffer.from('04063600', 'hex');
  const checksum = Buffer.alloc(4);
  checksum.writeUInt32BE(crc32(plain));

  test.each([
    ['null', plain],
    ['snappy', Buffer.concat([compressSync(plain), checksum])],
    ['zstandard', new Encoder(3).encodeSync(plain)],
  ])('reads the codec %s', (codec, block) => {
    expect(readAvro(container(codec, block)).records).toEqual([[3, 27]]);
  });

  test('refuses another codec, and a count that its block cannot hold', () => {
    expect(() => readAvro(container('xz', plain))).toThrow('codec "xz"');
    expect(() => readAvro(container('null', Buffer.from('feffffff0f00', 'hex')))).toThrow(
      'a count is impossible',
    );
  });
});

describe('table metadata', () => {
  const json = (version, id = '9007199254740993') =>
    Buffer.from(`{"format-version": ${version}, "location": "/t", "last-updated-ms": 1, "last-column-id": 1,
      "schema": {"fields": [{"id": 1, "name": "k", "type": "long"}]}, "current-snapshot-id": ${id},
      "snapshots": [{"snapshot-id": 9007199254740993, "timestamp-ms": 1, "manifests": ["/m"]}]}`);

  test('keeps snapshot ids exactly, gzipped or not', () => {
    for (const bytes of [json(1), gzipSync(json(1))]) {
      expect(decodeMetadata(bytes, '/v1').currentSnapshotId).toBe(9007199254740993n);
    }
  });

  test.each([
    [json(3), 'format version 3 is not supported'],
    [json(2, '9007199254740992'), 'lacks its current snapshot'],
    [json(2).subarray(0, 50), '"/v1" is damaged'],
    [Buffer.from('{}'), '"format-version" is missing'],
  ])('refusal %#', (bytes, text) => expect(() => decodeMetadata(bytes, '/v1')).toThrow(text));
});

test('deletes apply by sequence, partition and bounds', () => {
  const within = (value) => ({ partition: [{ ...BUCKET, value }] });
  const bounded = (id, lower, upper, nullCount = 0) => ({
    metrics: new Map([[id, { lower, upper, nullCount }]]),
  });
  const positions = (path, rest) =>
    fileOf(path, { content: 'positionDeletes', ...within(1n), ...rest });
  const keys = (path, rest) =>
    fileOf(path, {
      content: 'equalityDeletes',
      equalityIds: [1],
      sequence: 3,
      ...within(1n),
      ...rest,
    });
  const applying = [
    positions('of the same commit', {}),
    positions('for this file', bounded(DELETED_PATH_ID, '/m', '/m')),
    positions('around this file', bounded(DELETED_PATH_ID, '/a', '/z')),
    keys('later', {}),
    keys('global', { partition: [] }),
    keys('with a NULL', bounded(1, 6n, 9n, 1)),
  ];
  const others = [
    positions('earlier', { sequence: 1 }),
    positions('in another partition', within(2n)),
    positions('for other files', bounded(DELETED_PATH_ID, '/n', '/z')),
    keys('keys of the same commit', { sequence: 2 }),
    keys('in the partition of NULL', within(null)),
    keys('of other keys', bounded(1, 6n, 9n)),
  ];
  const data = fileOf('/m', { ...within(1n), ...bounded(1, 1n, 5n, 1) });
  expect(new Set(deleteMatcher([...others, ...applying], [KEY])(data))).toEqual(new Set(applying));
});

test('each row group of a large file starts in a share of its own', () => {
  const file = fileOf('/f', { rows: 4000, size: 10_000, splitOffsets: [4, 2300, 5100, 7400] });
  const shares = shareFile(file, 10).map(({ share = { start: 0, end: Infinity } }) => share);
  const startsIn = ({ start, end }) =>
    [0, 1000, 2000, 3000].filter((row) => start <= row && row < end);
  expect(shares.map(startsIn)).toEqual([[0], [1000], [2000], [3000]]);
  expect(shareFile(file, 3000)).toEqual([{ weight: 4000 }]);
});
