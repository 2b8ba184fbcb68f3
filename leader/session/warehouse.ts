import { writableStorageFor } from '../../shared/storage/writable-for.ts';
import { ADMIN_LOGIN, type Login, Logins } from '../access/logins.ts';
import { CatalogLog } from '../catalog/catalog-log.ts';
import { Locks } from '../catalog/locks.ts';
import type { Cluster } from '../cluster/compute-node.ts';
import type { DataPlace } from '../cluster/data-challenge.ts';
import type { Compiler } from '../compile/compiler.ts';
import { FileSources } from '../sources/file-sources.ts';
import { TableStore } from '../tables/table-store.ts';
import { secretIn } from './environment-secret.ts';
import { Seal } from './seal.ts';
import { Secrets } from './secrets.ts';
import type { Session } from './session.ts';
import { type Services, SqlSession } from './sql-session.ts';

const OWN_FOLDERS = ['catalog', 'tables', 'temp'];

/** On S3, --data is reached as the AWS_* variables say. */
export function dataPlace(root: string): DataPlace {
  const scopes = OWN_FOLDERS.map((folder) => `${root}/${folder}/`);
  const secret = { ...secretIn(process.env), scopes };
  const { signal } = new AbortController();
  const storage = writableStorageFor(root, { secrets: [secret], signal, counters: {} });
  return { root, storage, secret };
}

export interface WarehouseOptions {
  readonly cluster: Cluster;
  readonly compiler: Compiler;
  readonly place: DataPlace;
  readonly clusterSecret: string;
  readonly adminPassword?: string;
  warn(message: string): void;
}

/** What all of a leader's sessions share: the nodes, the code cache, the catalog and file metadata. */
export class Warehouse {
  private constructor(
    readonly logins: Logins,
    private readonly services: Services,
  ) {}

  static async open(options: WarehouseOptions): Promise<Warehouse> {
    const { cluster, compiler, place, clusterSecret, warn } = options;
    const { root, storage } = place;
    const log = await CatalogLog.open(root, storage, warn);
    const store = new TableStore(root, storage, log.bucketCount);
    const seal = new Seal(clusterSecret, log.warehouseId);
    const logins = await Logins.open(log, clusterSecret, options.adminPassword);
    return new Warehouse(logins, {
      cluster,
      compiler,
      database: { log, store, locks: new Locks() },
      secrets: new Secrets(secretIn(process.env), place.secret, seal),
      files: new FileSources(),
    });
  }

  openSession(login: Login = ADMIN_LOGIN): Session {
    return new SqlSession(this.services, login);
  }

  close(): Promise<void> {
    return this.services.database.log.close();
  }
}
