import { expect, test } from 'vitest';
import { countScan } from '../../leader/schedule/count-scan.ts';
import { SHARE_SHORTFALL } from '../../shared/formats/parquet/scan-spec.ts';
import { packFilesRead } from '../../shared/task/files-read.ts';

const scan = { columns: [{}], filters: [{ kind: 'compare' }], source: { columns: [{}, {}] } };

/** Each node has splits of some files, has read some of those, and has counted. */
function count(pruning, nodes) {
  const splitsOf = ({ given }) => given.map((path) => ({ file: { path } }));
  const tasks = nodes.map((node) => ({
    source: { kind: 'scan', scan: { splits: splitsOf(node) } },
  }));
  const reports = nodes.map((node) => {
    const filesRead = packFilesRead(splitsOf(node), new Set(node.read));
    return node.source && { isWhole: true, source: node.source, filesRead };
  });
  return countScan(scan, pruning, tasks, reports);
}

test('a file is read if any of the nodes that share it read it', () => {
  const many = Array.from({ length: 20 }, (_, at) => `f${at}`);
  const counters = count({ FilesRead: 22, FilesTotal: 30 }, [
    { given: ['shared', 'skipped', ...many], read: ['f3', 'f19'], source: {} },
    { given: ['skipped', 'shared'], read: ['shared'], source: {} },
  ]);
  expect(counters).toMatchObject({ FilesRead: 3, FilesTotal: 30 });
});

test('a share that was skipped unopened has the rows that the others lacked', () => {
  // The file was cut at row 500, and its second row group starts at row 400.
  const counters = count({ RowsTotal: 1000, RowsStatsFiltered: 0 }, [
    { given: ['f'], source: { RawRowsRead: 400, RowsReturned: 400, [SHARE_SHORTFALL]: 100 } },
    { given: ['f'], source: { RowsStatsFiltered: 500 } },
  ]);
  expect(counters).toMatchObject({ RowsStatsFiltered: 600, RowsReturned: 400 });
  expect(counters).not.toHaveProperty(SHARE_SHORTFALL);
});

test('the rows of a node that was lost are not reached', () => {
  const counters = count({ RowsTotal: 1000 }, [
    { given: ['a'], source: { RowsVectorPredFiltered: 100, RowsReturned: 200 } },
    { given: ['b'] },
  ]);
  expect(counters.RowsNotReached).toBe(700);
});
