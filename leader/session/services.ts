import type { Logins } from '../access/logins.ts';
import type { Attachments } from '../attach/attachments.ts';
import type { Database } from '../catalog/open-transaction.ts';
import type { Cluster } from '../cluster/compute-node.ts';
import type { Compiler } from '../compile/compiler.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { FileSources } from '../sources/file-sources.ts';
import type { Workload } from '../workload/workload.ts';
import type { Drain } from './drain.ts';
import type { PlanCache } from './plan-cache.ts';

/** What all of a leader's sessions share. */
export interface Services {
  readonly cluster: Cluster;
  readonly compiler: Compiler;
  readonly logins: Logins;
  readonly database: Database;
  readonly secrets: Secrets;
  readonly attachments: Attachments;
  readonly files: FileSources;
  readonly plans: PlanCache;
  readonly workload: Workload;
  readonly drain: Drain;
}
