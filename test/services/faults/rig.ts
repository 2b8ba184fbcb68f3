// A cluster whose own traffic, and that to S3, passes through the test. It so sees what phase a
// statement is in, and can hold it there.

import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { startCluster } from '../../harness/cluster.ts';
import { startDaemon } from '../../harness/daemon.ts';
import { freePort } from '../../harness/free-port.ts';
import { s3Environment, startMinio } from '../../harness/minio.ts';
import { nodesOf } from '../../harness/own-nodes.ts';
import { until } from '../../harness/processes.ts';
import { type Fault, type Passage, startProxy } from '../../harness/proxy.ts';
import { type Line, type Relay, startRelay } from '../../harness/relay.ts';
import { tempDir } from '../../harness/temp.ts';

export const HEARTBEAT_TIMEOUT_MS = 1000;
const DATA = 's3://lake/warehouse';
/** Nodes advertise this host and listen on 127.0.0.1. The relay between has the same port. */
const RELAY_HOST = process.platform === 'linux' ? '127.0.0.2' : '::1';
/** Larger than HTTP/2's own frames and a probe's answer, and smaller than any Arrow batch. */
const LEAST_BATCH_BYTES = 200;

/** The last three are the steps of a commit: nodes store files, the leader metadata, then its log. */
export type Moment = 'scan' | 'exchange' | 'merge' | 'files' | 'metadata' | 'log';

/** `node` is the one whose rows are asked for, or are on their way, perhaps on its control stream. */
type Watcher = (moment: Moment, node?: RigNode, isOnControl?: boolean) => Promise<void> | void;

/** As `v8.serialize` spells a short string. */
const says = (chunk: Buffer, word: string) =>
  chunk.includes(`"${String.fromCharCode(word.length)}${word}`);

function momentOf({ method, url, headers }: Passage): Moment | undefined {
  if (method === 'GET') {
    return headers.range && /\/data\/.*\.parquet|\/in\/.*\.csv/.test(url) ? 'scan' : undefined;
  }
  if (method !== 'PUT') return undefined;
  if (/\/data\/|\/out\//.test(url)) return 'files';
  if (url.includes('/metadata/')) return 'metadata';
  return url.includes('/catalog/log/') ? 'log' : undefined;
}

export class RigNode {
  /** The relay to the leader, and that before its own port. */
  control: Relay;
  exchange: Relay;
  address: string;
  pid: number;
  admissions = 0;
  private daemon: Awaited<ReturnType<typeof startDaemon>>;

  constructor(private readonly rig: Rig) {}

  get isMember(): boolean {
    return this.control.lines().some(({ notes }) => notes.has('admitted'));
  }

  async start() {
    this.control = await startRelay({
      target: () => Number(this.rig.leader.address.split(':')[1]),
      observe: (...seen) => this.observeControl(...seen),
    });
    const flags = ['--leader', `127.0.0.1:${this.control.port}`, '--advertise', RELAY_HOST];
    this.daemon = await startDaemon(['compute', '--slices', '1', ...flags], { env: this.rig.env });
    this.address = this.daemon.address;
    [this.pid] = nodesOf(this.daemon.child.pid);
  }

  async stop() {
    this.daemon?.child.kill('SIGINT');
    await this.daemon?.ended;
    this.control?.stop();
    this.exchange?.stop();
    this.exchange = undefined;
  }

  private async observeControl(chunk: Buffer, isReply: boolean, line: Line) {
    if (isReply && says(chunk, 'admit')) {
      line.notes.add('admitted');
      this.admissions++;
    }
    if (isReply && says(chunk, 'run')) this.rig.hasSentTask = true;
    if (!isReply && says(chunk, 'morsel')) return this.rig.watch?.('merge', this, true);
    // In its hello, the address is followed by a byte that is no digit.
    const port = Number(/(?:127\.0\.0\.2|\[::1\]):(\d+)/.exec(chunk.toString('latin1'))?.[1]);
    if (isReply || !port || this.exchange) return;
    this.exchange = await startRelay({
      host: RELAY_HOST,
      port,
      target: () => port,
      observe: (...seen) => this.observeExchange(...seen),
    });
  }

  private async observeExchange(chunk: Buffer, isReply: boolean, { notes }: Line) {
    if (isReply) {
      const isResult = notes.has('leader') && chunk.length > LEAST_BATCH_BYTES;
      if (isResult) await this.rig.watch?.('merge', this);
    } else if (says(chunk, 'return')) notes.add('leader');
    else if (says(chunk, 'buffer')) await this.rig.watch?.('exchange', this);
  }
}

export class Rig {
  readonly nodes = [new RigNode(this), new RigNode(this), new RigNode(this)];
  /** What the next requests to S3 meet. */
  readonly storeFaults: Fault[] = [];
  /** Whether all of them fail. */
  isStoreDown = false;
  /** Until then, whatever is read of a file is read by the leader, to plan. */
  hasSentTask = false;
  watch?: Watcher;
  env: Record<string, string>;
  leader: Awaited<ReturnType<typeof startCluster>>;
  minio: Awaited<ReturnType<typeof startMinio>>;
  redis: ChildProcess;
  private redisPort: number;
  private store: Awaited<ReturnType<typeof startProxy>>;

  async start() {
    this.redisPort = await freePort();
    [this.minio] = await Promise.all([startMinio(), this.startRedis()]);
    await this.minio.createBucket('lake');
    this.store = await startProxy(this.minio.port);
    this.store.fault = async (passage) => {
      const moment = momentOf(passage);
      if (moment && this.hasSentTask) await this.watch?.(moment);
      if (this.isStoreDown) return { status: 503 };
      // A joining node's check of --data is no part of any statement.
      return passage.url.includes('/challenge-') ? undefined : this.storeFaults.shift();
    };
    this.env = { ...s3Environment(this.store.port), SHOAL_CLUSTER_SECRET: 'of the faults' };
    await this.startLeader();
    await Promise.all(this.nodes.map((node) => node.start()));
  }

  /** The nodes find it at the address that they had. */
  async startLeader() {
    const args = [
      ...['--data', DATA, '--redis', `redis://127.0.0.1:${this.redisPort}`],
      ...['--heartbeat-timeout', `${HEARTBEAT_TIMEOUT_MS / 1000}`, '--drain-timeout', '0'],
      // Otherwise only the first scan would be seen.
      ...['--set', 'enable_external_file_cache=false'],
    ];
    this.leader = await startCluster({ nodes: 0, slices: 1, args, env: this.env });
  }

  async startRedis() {
    const flags = ['--bind', '127.0.0.1', '--port', `${this.redisPort}`, '--save', ''];
    this.redis = spawn('redis-server', flags, { cwd: tempDir() });
    let log = '';
    this.redis.stdout.on('data', (chunk) => {
      log += chunk;
    });
    await once(this.redis, 'spawn');
    await until('Redis is up', () => log.includes('Ready to accept connections'));
  }

  /** Gives a count of how often the leader prints `text` from now on. */
  counter(text: string): () => number {
    const { leader } = this;
    const from = leader.output().length;
    return () => leader.output().slice(from).split(text).length - 1;
  }

  whole(): Promise<void> {
    return until('all nodes have joined', () => this.nodes.every((node) => node.isMember));
  }

  async stop() {
    await Promise.all([...this.nodes.map((node) => node.stop()), this.leader?.stop()]);
    this.redis?.kill('SIGKILL');
    await Promise.all([this.store?.stop(), this.minio?.stop()]);
  }
}
