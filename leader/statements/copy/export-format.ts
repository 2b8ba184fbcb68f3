import type { FileFormat, TextCompression } from '../../../shared/task/file-format.ts';
import { compressionOf } from '../../sources/text/open-text.ts';
import type { CopyTo } from '../../sql/ast-copy.ts';
import { unsupported } from '../../sql/errors.ts';
import { compressionOption, dialectOf, type FileForm } from './file-form.ts';
import type { CopyOptions } from './options.ts';

const PACKED_SUFFIXES = { none: '', gzip: '.gz', zstd: '.zst' };

export function exportFormat(options: CopyOptions, form: FileForm, statement: CopyTo): FileFormat {
  if (form.name === 'parquet') {
    options.ignore('rowgroupsize', 'row_group_size');
    const codec = compressionOption(options, 'snappy') ?? 'snappy';
    return { kind: 'parquet', codec, iceberg: false, sortedBy: [], indexes: [] };
  }
  const compression = compressionOf(statement.path.text, {
    compression: compressionOption(options),
  });
  if (form.name === 'json') return { kind: 'json', compression };
  options.choice('encoding', 'utf8', 'utf-8');
  const { delimiter, protection, nullText } = dialectOf(options, form, 'addquotes');
  const isCsv = protection.kind === 'quoting';
  const isCopy = statement.verb === 'COPY';
  const quoted = isCsv ? options.take('force_quote') : undefined;
  if (quoted?.columns) {
    throw unsupported(
      'FORCE_QUOTE of some columns',
      quoted.name.offset,
      'FORCE_QUOTE * quotes all.',
    );
  }
  const quotesAll = isCsv && options.choice('force_quote', '*') !== undefined;
  return {
    kind: 'csv',
    compression,
    // DuckDB writes one unasked, and only DuckDB finds CSV by the extension.
    header: options.flag('header') ?? (isCopy && isCsv && form.isImplied),
    delimiter,
    nullText: nullText ?? (form.name === 'text' || (isCopy && !isCsv) ? '\\N' : ''),
    protection: isCsv ? { ...protection, quotesAll } : protection,
  };
}

/** The end of the names that an export makes up. As in Redshift, UNLOAD gives its text files none. */
export function suffixOf(options: CopyOptions, form: FileForm, format: FileFormat, verb: string) {
  const given = options.text('extension');
  if (given !== undefined) {
    if (/^[\w.-]+$/.test(given)) return given.replace(/^\.?/, '.');
    throw options.fault('extension', 'may hold only letters, digits, dots and hyphens');
  }
  const compression: TextCompression = format.kind === 'parquet' ? 'none' : format.compression;
  const isNamed = format.kind !== 'csv' || (verb === 'COPY' && form.name === 'csv');
  return (isNamed ? `.${format.kind}` : '') + PACKED_SUFFIXES[compression];
}
