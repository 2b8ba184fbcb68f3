import { isSmallObject } from '../../shared/storage/open-file.ts';
import type { ListedFile } from '../../shared/storage/storage.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';

const SAMPLE_FILES = 8;
/** As many as one round of requests opens. Past that, whole files keep the nodes evenly busy. */
const MAX_LARGE_FILES = 64;

/** The first, the last and some between: a schema that changed over time shows in them. */
function spread(files: readonly ListedFile[]): readonly ListedFile[] {
  if (files.length <= SAMPLE_FILES) return files;
  const step = (files.length - 1) / (SAMPLE_FILES - 1);
  return Array.from({ length: SAMPLE_FILES }, (_, at) => files[Math.round(at * step)]);
}

/** The files that the leader opens. Each of the others is left to the node that reads it. */
export function chooseSample(files: readonly ListedFile[]): Set<ListedFile> {
  const isAtHand = ({ path, size, tail }: ListedFile) =>
    tail !== undefined || size === 0 || !isRemote(path);
  const distant = files.filter((file) => !isAtHand(file));
  const large = distant.filter((file) => !isSmallObject(file));
  return new Set([
    ...files.filter(isAtHand),
    ...spread(distant),
    ...(large.length <= MAX_LARGE_FILES ? large : []),
  ]);
}
