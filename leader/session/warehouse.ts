import { writableStorageFor } from '../../shared/storage/writable-for.ts';
import { ADMIN_LOGIN, type Login, Logins } from '../access/logins.ts';
import { SessionLimits } from '../access/session-limits.ts';
import { Attachments } from '../attach/attachments.ts';
import { CatalogLog } from '../catalog/catalog-log.ts';
import { Locks } from '../catalog/locks.ts';
import { ownFolders } from '../catalog/own-paths.ts';
import { clusterFigures, type ProcessFigures } from '../cluster/cluster-figures.ts';
import type { Cluster } from '../cluster/compute-node.ts';
import type { DataPlace } from '../cluster/data-challenge.ts';
import type { Compiler } from '../compile/compiler.ts';
import { History, type HistoryOptions } from '../history/history.ts';
import { secretIn } from '../secrets/environment-secret.ts';
import { Seal } from '../secrets/seal.ts';
import { Secrets } from '../secrets/secrets.ts';
import { FileSources } from '../sources/file-sources.ts';
import type { Name } from '../sql/ast.ts';
import { TableStore } from '../tables/table-store.ts';
import { DEFAULT_QUEUE_LIMIT } from '../workload/admission.ts';
import { Workload } from '../workload/workload.ts';
import { Drain } from './drain.ts';
import { PlanCache } from './plan-cache.ts';
import type { Services } from './services.ts';
import type { Session } from './session.ts';
import { Settings } from './settings.ts';
import { SqlSession } from './sql-session.ts';

/** On S3, --data is reached as the AWS_* variables say. */
export function dataPlace(root: string): DataPlace {
  const secret = { ...secretIn(process.env), scopes: ownFolders(root) };
  const { signal } = new AbortController();
  const storage = writableStorageFor(root, { secrets: [secret], signal, counters: {} });
  return { root, storage, secret };
}

export interface WorkloadOptions {
  /** The most queries that may wait in each lane. */
  readonly queueLimit?: number;
  /** By name, the values of settings that every session starts with. */
  readonly defaults?: ReadonlyMap<string, string>;
}

interface WarehouseOptions extends WorkloadOptions {
  readonly cluster: Cluster;
  readonly compiler: Compiler;
  readonly place: DataPlace;
  readonly clusterSecret: string;
  readonly adminPassword?: string;
  readonly history?: HistoryOptions;
  /** It outlasts the leader, and so its history is stored. */
  readonly isLasting?: boolean;
  warn(message: string): void;
}

/** What all of a leader's sessions share: the nodes, the code cache, the catalog and file metadata. */
export class Warehouse {
  private readonly limits = new SessionLimits();

  private constructor(
    readonly logins: Logins,
    private readonly services: Services,
    private readonly defaults: WorkloadOptions['defaults'],
  ) {}

  static async open(options: WarehouseOptions): Promise<Warehouse> {
    const { cluster, compiler, place, clusterSecret, warn } = options;
    const { root, storage } = place;
    // A wrong one must stop the server, rather than each session.
    setDefaults(new Settings(), options.defaults);
    const log = await CatalogLog.open(root, storage, warn);
    const store = new TableStore(root, storage, log.bucketCount);
    const seal = new Seal(clusterSecret, log.warehouseId);
    const [logins, history] = await Promise.all([
      Logins.open(log, clusterSecret, options.adminPassword),
      History.open(options.history, options.isLasting ? place : undefined),
    ]);
    const workload = new Workload(cluster, options.queueLimit ?? DEFAULT_QUEUE_LIMIT, history);
    const secrets = new Secrets(secretIn(process.env), place.secret, seal);
    const services = {
      cluster,
      compiler,
      logins,
      database: { log, store, locks: new Locks() },
      secrets,
      attachments: new Attachments(secrets, seal),
      files: new FileSources(),
      plans: new PlanCache(),
      workload,
      drain: new Drain(workload),
    };
    return new Warehouse(logins, services, options.defaults);
  }

  openSession(login: Login = ADMIN_LOGIN): Session {
    const session = new SqlSession(this.services, login, this.limits.take(login));
    setDefaults(session.settings, this.defaults);
    return session;
  }

  get workload(): Workload {
    return this.services.workload;
  }

  figures(): Promise<ProcessFigures[]> {
    return clusterFigures(this.services);
  }

  /** Refuses new statements, and waits for those that have begun. */
  drain(deadline: AbortSignal): Promise<void> {
    return this.services.drain.run(deadline);
  }

  async close(): Promise<void> {
    await Promise.all([this.services.database.log.close(), this.workload.history.flush()]);
  }
}

function setDefaults(settings: Settings, defaults: WorkloadOptions['defaults']): void {
  const named = (text: string): Name => ({ text, offset: 0 });
  for (const [name, value] of defaults ?? []) settings.setDefault(named(name), named(value));
}
