import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { cutParts } from '../../../shared/formats/text/cut-parts.ts';
import { FaultError, locate, within } from '../../../shared/formats/text/fault.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import type { Reading } from '../../../shared/formats/text/reading.ts';
import { type Layout, syntaxOf } from '../../../shared/formats/text/scan-spec.ts';
import { unpack } from '../../../shared/formats/text/unpack.ts';
import type { Access, ListedFile } from '../../../shared/storage/storage.ts';
import { storageFor } from '../../../shared/storage/storage-for.ts';
import { headOf, type OpenText, openText } from './open-text.ts';
import type { TextOptions } from './text-options.ts';

export interface SampledColumn {
  readonly name: string;
  readonly reading: Reading;
  /** Whether its whole numbers all were exact in doubles. */
  readonly isNarrow: boolean;
  /** Why it cannot be read. A query that leaves it alone is not troubled. */
  readonly fault?: ShoalError;
}

export interface FileShape {
  readonly layout: Layout;
  /** By column, the field that has it, or -1. */
  readonly fields: readonly number[];
}

/** What a format learns from the first rows of some files. */
export interface Sampler {
  readonly options: TextOptions;
  /** Finds the layout of a file that begins so. It holds for the files that follow, until the next call. */
  inspect(head: Passage, path: string): Layout;
  /** Looks at the values of at most `limit` records. Gives how many the passage has. */
  observe(passage: Passage, start: number, limit: number): number;
  /** There is a shape for each call of `inspect`. */
  finish(path: string): { columns: SampledColumn[]; shapes: FileShape[] };
}

export interface Sample {
  readonly columns: readonly SampledColumn[];
  /** By file, if each has its own. Else one for all. */
  readonly shapes: readonly FileShape[];
  /** By sampled file. */
  readonly encodings: readonly string[];
  readonly bytesPerRow: number;
}

const KIB = 1024;

const PART_BYTES = 128 * KIB;
const USUAL_ROWS = 20_480;
const USUAL_BYTES = 2048 * KIB;
const USUAL_FILES = 10;
const PARALLEL_READS = 16;

export const MAX_COLUMNS = 10_000;

export function tooManyColumns(path: string): ShoalError {
  return new ShoalError(
    'programLimitExceeded',
    `file "${path}" has more than ${MAX_COLUMNS} columns`,
  );
}

/** The files whose first rows decide the columns. Empty ones can tell nothing. */
export function filesToSample(files: readonly ListedFile[], options: TextOptions, byName: boolean) {
  if (byName) return files;
  const filled = files.filter(({ size }) => size > 0);
  const count = options.sampleRows === Number.POSITIVE_INFINITY ? files.length : USUAL_FILES;
  return (filled.length > 0 ? filled : files).slice(0, count);
}

/** Reads the first rows of files. With `byName`, each may have a layout of its own. */
export async function takeSample(
  files: readonly ListedFile[],
  sampler: Sampler,
  byName: boolean,
  access: Access,
): Promise<Sample> {
  const seen = { rows: 0, bytes: 0 };
  const encodings: string[] = [];
  let layout: Layout | undefined;
  for (let first = 0; first < files.length; first += PARALLEL_READS) {
    const group = files.slice(first, first + PARALLEL_READS);
    const opened = await Promise.allSettled(
      group.map((file) => openText(file, sampler.options, access)),
    );
    try {
      for (const outcome of opened) {
        if (outcome.status === 'rejected') throw outcome.reason;
        const { file } = outcome.value;
        encodings.push(file.encoding);
        layout = await sampleFile(outcome.value, sampler, byName ? undefined : layout, seen).catch(
          async (error) => {
            if (!(error instanceof FaultError)) throw error;
            throw await locate(error.fault, file.path, unpack(storageFor(file.path, access), file));
          },
        );
      }
    } finally {
      await Promise.allSettled(
        opened.map((each) => each.status === 'fulfilled' && each.value.input.close()),
      );
    }
  }
  const bytesPerRow = Math.max(seen.bytes, 1) / Math.max(seen.rows, 1);
  return { ...sampler.finish(files[0].path), encodings, bytesPerRow };
}

async function sampleFile(
  { file, input }: OpenText,
  sampler: Sampler,
  known: Layout | undefined,
  seen: { rows: number; bytes: number },
): Promise<Layout> {
  const layout = known ?? sampler.inspect(headOf(input), file.path);
  const syntax = syntaxOf(layout, []);
  const { sampleRows } = sampler.options;
  let left = sampleRows ?? USUAL_ROWS;
  for await (const { offset, passage } of cutParts(input, syntax, {
    ...layout,
    splitBytes: PART_BYTES,
  })) {
    const rows = within(offset, () => {
      passage.checkUtf8(0);
      return sampler.observe(passage, offset === 0 ? syntax.skipPreamble(passage) : 0, left);
    });
    left -= rows;
    seen.rows += rows;
    seen.bytes += passage.length;
    if (left <= 0 || (sampleRows === undefined && offset + passage.length >= USUAL_BYTES)) break;
  }
  return layout;
}
