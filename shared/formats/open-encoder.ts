import type { FileLayout } from '../task/file-format.ts';
import type { FileEncoder } from './file-encoder.ts';
import { ParquetEncoder } from './parquet/write/parquet-encoder.ts';
import { textEncoder } from './text/text-encoder.ts';

export function openEncoder({ format, fields }: FileLayout): FileEncoder {
  return format.kind === 'parquet'
    ? new ParquetEncoder({ format, fields })
    : textEncoder({ format, fields });
}
