// An object's list of grants, and how GRANT, REVOKE and a new owner change it.

import type { Grant, RoleId } from '../catalog/access-objects.ts';

function keyOf({ grantee, grantor, privilege }: Grant): string {
  return `${grantee} ${grantor} ${privilege}`;
}

/** To grant again takes no grant option away. */
export function withGrants(grants: readonly Grant[], added: readonly Grant[]): Grant[] {
  const byKey = new Map<string, Grant>();
  for (const grant of [...grants, ...added]) {
    if (!byKey.get(keyOf(grant))?.isGrantable) byKey.set(keyOf(grant), grant);
  }
  return [...byKey.values()];
}

/** Where one of `revoked` is grantable, only its grant option goes. */
export function withoutGrants(grants: readonly Grant[], revoked: readonly Grant[]): Grant[] {
  const byKey = new Map(revoked.map((grant) => [keyOf(grant), grant]));
  return grants.flatMap((grant) => {
    const match = byKey.get(keyOf(grant));
    if (!match) return [grant];
    return match.isGrantable ? [{ ...grant, isGrantable: false }] : [];
  });
}

/** Those that a chain of grant options leads to from the owner. */
export function supportedGrants(grants: readonly Grant[], owner: RoleId): Grant[] {
  const supported = new Set(grants.filter(({ grantor }) => grantor === owner));
  // A set's iterator goes on to what is added behind it.
  for (const { grantee, privilege, isGrantable } of supported) {
    if (!isGrantable) continue;
    for (const grant of grants) {
      if (grant.grantor === grantee && grant.privilege === privilege) supported.add(grant);
    }
  }
  return grants.filter((grant) => supported.has(grant));
}

export function handedOver(grants: readonly Grant[], from: RoleId, to: RoleId): Grant[] {
  const heir = (role: RoleId) => (role === from ? to : role);
  return withGrants(
    [],
    grants.map((grant) => ({
      ...grant,
      grantee: heir(grant.grantee),
      grantor: heir(grant.grantor),
    })),
  );
}

export function sameGrants(a: readonly Grant[], b: readonly Grant[]): boolean {
  const texts = (grants: readonly Grant[]) =>
    grants
      .map((grant) => `${keyOf(grant)} ${grant.isGrantable}`)
      .sort()
      .join();
  return texts(a) === texts(b);
}
