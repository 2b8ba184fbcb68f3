import type { Fence } from '../../shared/storage/fence.ts';
import type { Access } from '../../shared/storage/storage.ts';
import type { RoleId } from '../catalog/access-objects.ts';
import { ownPaths } from '../catalog/own-paths.ts';
import type { Rights } from './rights.ts';

/** Undefined for an administrator. No grant opens the warehouse that lies under `root`. */
export function fenceOf(
  rights: Rights,
  privilege: Fence['privilege'],
  root: string,
): Fence | undefined {
  if (rights.isAdministrator) return undefined;
  return { privilege, prefixes: rights.paths(privilege), barred: ownPaths(root) };
}

/** On whose behalf one statement reads files: its user's, and those of its views' owners. */
export class FileReaders {
  /** Nodes read only what the leader has listed, but a server may redirect them elsewhere. */
  readonly onNodes: { redirect?: Fence } = {};
  private readonly confined = new Map<RoleId, Access>();

  constructor(
    private readonly free: Access,
    private readonly root: string,
  ) {}

  accessOf(reader: Rights): Access {
    const known = this.confined.get(reader.user.id);
    if (known) return known;
    const fence = fenceOf(reader, 'read', this.root);
    if (!fence) return this.free;
    const access = { ...this.free, confinement: { list: fence, redirect: fence } };
    this.confined.set(reader.user.id, access);
    const prefixes = [...(this.onNodes.redirect?.prefixes ?? []), ...fence.prefixes];
    this.onNodes.redirect = { ...fence, prefixes };
    return access;
  }
}
