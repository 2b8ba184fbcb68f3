import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { appendFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempDir } from '../../harness/temp.ts';

export interface Host {
  readonly namespace: string;
  readonly address: string;
}

function ip(command: string): void {
  execFileSync('ip', command.split(' '));
}

/** Network namespaces on one bridge. None has a route to this machine, or beyond it. */
export class Network {
  /** The /etc/hosts of them all, which stands for Docker's DNS. */
  readonly hostsFile = join(tempDir(), 'hosts');
  private readonly prefix = `shoal-${randomBytes(4).toString('hex')}`;
  private readonly namespaces: string[] = [];
  private readonly hub = this.addNamespace();

  constructor() {
    writeFileSync(this.hostsFile, '127.0.0.1 localhost\n');
    ip(`-n ${this.hub} link add name hub up type bridge`);
  }

  /** Its first interface leads nowhere, as that of a container on two networks may. */
  addHost(name?: string): Host {
    const namespace = this.addNamespace();
    const number = this.namespaces.length;
    const address = `192.0.2.${number}`;
    for (const command of [
      'link set dev lo up',
      'link add name aside up type veth peer name nowhere',
      'link set dev nowhere up',
      `address add 198.51.100.${number}/32 dev aside`,
      `link add name eth0 up type veth peer name port${number} netns ${this.hub}`,
      `address add ${address}/24 dev eth0`,
    ]) {
      ip(`-n ${namespace} ${command}`);
    }
    ip(`-n ${this.hub} link set dev port${number} master hub up`);
    if (name) appendFileSync(this.hostsFile, `${address} ${name}\n`);
    return { namespace, address };
  }

  remove(): void {
    for (const namespace of this.namespaces.splice(0)) ip(`netns delete ${namespace}`);
  }

  private addNamespace(): string {
    const namespace = `${this.prefix}-${this.namespaces.length}`;
    ip(`netns add ${namespace}`);
    this.namespaces.push(namespace);
    return namespace;
  }
}
