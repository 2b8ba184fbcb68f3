import { publicPath } from '../../shared/storage/public-path.ts';
import type { CacheFigures } from '../../shared/task/node-figures.ts';
import type { TableSource } from '../plan/table-source.ts';
import { IcebergSources } from './iceberg/iceberg-sources.ts';
import type { OpenRequest, Reader } from './open-request.ts';
import { ParquetSources } from './parquet-sources.ts';
import { TextSources } from './text/text-sources.ts';

const TEXT_SUFFIX = /\.(?:([ct]sv)|jsonl?|ndjson)(?:\.gz|\.zst)?$/i;

/** A bare path is read by its extension, and as Parquet if that says nothing. */
function readerOf(path: string): Reader {
  const match = TEXT_SUFFIX.exec(publicPath(path));
  if (!match) return 'read_parquet';
  return match[1] ? 'read_csv' : 'read_json';
}

/** Opens files as tables, by their format. */
export class FileSources {
  private readonly parquet = new ParquetSources();
  private readonly text = new TextSources();
  readonly iceberg = new IcebergSources();

  footerFigures(): CacheFigures {
    return this.parquet.footers.figures();
  }

  open(request: OpenRequest): Promise<TableSource> {
    const reader = request.function ?? readerOf(request.paths[0]);
    if (reader === 'iceberg_scan') return this.iceberg.open(request);
    return reader === 'read_parquet' ? this.parquet.open(request) : this.text.open(request, reader);
  }
}
