import { formatByteSize } from '../../../shared/memory/byte-size.ts';
import { command, copyToTable, type Rule } from '../remedies.ts';
import { isScan } from '../run.ts';
import { count } from '../words.ts';

const MIN_FILES = 100;
const MAX_MEAN_BYTES = 1e6;

export const tinyFiles: Rule = (step, run) => {
  if (!isScan(step)) return undefined;
  const { source, layout, meanFileBytes = Infinity } = step.scan;
  const { FilesRead: files = 0 } = step.counters;
  // VACUUM merges the files of different statements, and one statement's are as few as can be.
  if (files < MIN_FILES || meanFileBytes > MAX_MEAN_BYTES || layout?.writes === 1) return undefined;
  const event = `The scan of ${source} read ${count(files)} files, of ${formatByteSize(meanFileBytes)} on average.`;
  if (!layout) {
    const solution = 'Copy the files to a table and query that, or write fewer and larger ones.';
    return { event, solution, fixes: copyToTable(step, run) };
  }
  const solution = 'Merge them, and load more rows with each statement.';
  return { event, solution, fixes: [command('VACUUM', layout)] };
};
