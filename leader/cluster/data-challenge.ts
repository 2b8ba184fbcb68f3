import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { newChallenge } from '../../shared/rpc/signer.ts';
import type { Secret } from '../../shared/storage/secret.ts';
import type { WritableStorage } from '../../shared/storage/writable.ts';
import type { RemoteNode } from './remote-node.ts';

/** The leader's --data, and the way to it. */
export interface DataPlace {
  readonly root: string;
  readonly storage: WritableStorage;
  readonly secret: Secret;
}

/** Why the node may not join, if it cannot read back a file that is written this moment. */
export async function challengeData(
  node: RemoteNode,
  place: DataPlace,
): Promise<string | undefined> {
  const { root, storage, secret } = place;
  const name = `catalog/challenge-${randomUUID()}`;
  const challenge = newChallenge();
  try {
    await storage.put(`${root}/${name}`, challenge);
    const { bytes, fault = 'it sees another folder there' } = await node.readData(
      root,
      name,
      secret,
    );
    if (bytes && challenge.equals(bytes)) return undefined;
    const fix = `start it with --data ${root}, where that is the leader's own storage and not a copy`;
    return `it does not see the leader's --data: ${fault} (${fix})`;
  } catch (error) {
    return `the leader could not check that it sees --data: ${ShoalError.from(error).message}`;
  } finally {
    await storage.remove([`${root}/${name}`]).catch(() => {});
  }
}
