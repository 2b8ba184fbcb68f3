import { LRUCache } from 'lru-cache';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { versionKey } from '../../../shared/storage/storage.ts';
import type { TableSource } from '../../plan/table-source.ts';
import { listFiles, nameOf, type OpenRequest, type Reader } from '../open-request.ts';
import { optionsKey, parseReadOptions } from '../read-options.ts';
import { CSV_OPTIONS, parseCsvOptions } from './csv-options.ts';
import { CsvSampler } from './csv-sampler.ts';
import { JSON_OPTIONS, JsonSampler } from './json-sampler.ts';
import { compressionOf, unpackedBytes } from './open-text.ts';
import { filesToSample, type Sample, takeSample } from './sampler.ts';
import { TextTable, type Trust } from './text-table.ts';

const MAX_CACHED_BYTES = 32 * 2 ** 20;
/** About what a sample keeps of one column in one layout. */
const COLUMN_BYTES = 100;

/** Opens CSV and JSON files as tables, and keeps their samples by the files' versions. */
export class TextSources {
  private readonly samples = new LRUCache<string, Sample & Trust>({
    maxSize: MAX_CACHED_BYTES,
    sizeCalculation: ({ columns, shapes }, key) =>
      key.length + columns.length * shapes.length * COLUMN_BYTES,
  });

  async open(request: OpenRequest, reader: Exclude<Reader, 'read_parquet'>): Promise<TableSource> {
    const { options, useCache, access } = request;
    const isCsv = reader === 'read_csv';
    const readOptions = parseReadOptions(options, reader, isCsv ? CSV_OPTIONS : JSON_OPTIONS);
    const { unionByName } = readOptions;
    const sampler = isCsv
      ? new CsvSampler(parseCsvOptions(options))
      : new JsonSampler(options, reader === 'read_ndjson' ? 'newline_delimited' : undefined);
    const files = await listFiles(request);
    const sampled = filesToSample(files, sampler.options, unionByName);
    const key = JSON.stringify([reader, optionsKey(options), sampled.map(versionKey)]);
    const sample = (useCache ? this.samples.get(key) : undefined) ?? {
      ...(await takeSample(sampled, sampler, unionByName, access)),
      mayGuess: true,
    };
    if (sample.columns.length === 0) {
      throw new ShoalError(
        'badCopyFileFormat',
        `file "${sampled[0].path}" has no rows to infer columns from`,
        {
          hint: "Give them, as in columns = {'id': 'INTEGER'}.",
        },
      );
    }
    if (useCache) this.samples.set(key, sample);

    const encodings = new Map(sampled.map(({ path }, index) => [path, sample.encodings[index]]));
    const members = files.map((file, index) => {
      const compression = compressionOf(file.path, sampler.options);
      const bytes = unpackedBytes(file.size, compression);
      const encoding = encodings.get(file.path) ?? sample.encodings[0];
      const rows = Math.ceil(bytes / sample.bytesPerRow);
      return { ...file, ...sample.shapes[unionByName ? index : 0], compression, encoding, rows };
    });
    const name = nameOf(request);
    return new TextTable(name, members, sample.columns, readOptions, sample);
  }
}
