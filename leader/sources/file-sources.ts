import type { TableSource } from '../plan/table-source.ts';
import type { OpenRequest } from './open-request.ts';
import { ParquetSources } from './parquet-sources.ts';

/** Opens files as tables, by their format. */
export class FileSources {
  private readonly parquet = new ParquetSources();

  open(request: OpenRequest): Promise<TableSource> {
    return this.parquet.open(request);
  }
}
