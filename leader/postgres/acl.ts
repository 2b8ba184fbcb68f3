// Grants as PostgreSQL's access control lists have them: `grantee=letters/grantor`.

import { privilegesOn, type Securable } from '../access/permissions.ts';
import { type Grant, type Privilege, PUBLIC, type RoleId } from '../catalog/access-objects.ts';
import type { PostgresCatalog } from './catalog.ts';

/** In the order that they are written in. */
const LETTERS: readonly (readonly [Privilege, string])[] = [
  ['insert', 'a'],
  ['select', 'r'],
  ['update', 'w'],
  ['delete', 'd'],
  ['truncate', 'D'],
  ['references', 'x'],
  ['trigger', 't'],
  ['usage', 'U'],
  ['create', 'C'],
  ['temporary', 'T'],
  ['connect', 'c'],
];

/** Undefined while the owner has every privilege and nobody else has any. */
export function aclOf(catalog: PostgresCatalog, object?: Securable): string[] | undefined {
  if (!object) return undefined;
  const { owner, grants } = catalog.permissionsOf(object);
  const isOwners = ({ grantee }: Grant) => grantee === owner;
  const isUntouched = grants.length === privilegesOn(object.kind).length && grants.every(isOwners);
  return isUntouched ? undefined : aclItems(catalog, grants);
}

export function aclItems({ rights }: PostgresCatalog, grants: readonly Grant[]): string[] {
  const written = (id: RoleId) => {
    const name = id === PUBLIC ? '' : (rights.roles.get(id)?.name ?? '');
    return /^\w*$/.test(name) ? name : `"${name.replaceAll('"', '""')}"`;
  };
  const pairs = new Map(grants.map((grant) => [`${grant.grantee} ${grant.grantor}`, grant]));
  return [...pairs.values()].map(({ grantee, grantor }) => {
    const own = grants.filter((grant) => grant.grantee === grantee && grant.grantor === grantor);
    const letters = LETTERS.flatMap(([privilege, letter]) => {
      const grant = own.find((each) => each.privilege === privilege);
      return grant ? [grant.isGrantable ? `${letter}*` : letter] : [];
    });
    return `${written(grantee)}=${letters.join('')}/${written(grantor)}`;
  });
}
