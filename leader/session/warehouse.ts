import type { Cluster } from '../cluster/compute-node.ts';
import type { Compiler } from '../compile/compiler.ts';
import { FileSources } from '../sources/file-sources.ts';
import { Secrets } from './secrets.ts';
import type { Session } from './session.ts';
import { type Services, SqlSession } from './sql-session.ts';
import { Views } from './views.ts';

/** What all of a leader's sessions share: the nodes, the code cache, views, secrets and file metadata. */
export class Warehouse {
  private readonly services: Services;

  constructor({ cluster, compiler }: { readonly cluster: Cluster; readonly compiler: Compiler }) {
    const secrets = new Secrets(process.env);
    this.services = { cluster, compiler, secrets, views: new Views(), files: new FileSources() };
  }

  openSession(): Session {
    return new SqlSession(this.services);
  }
}
