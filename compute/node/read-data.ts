import { ShoalError } from '../../shared/errors/shoal-error.ts';
import {
  type Command,
  type DataSight,
  JOIN_TIMEOUT_MS,
} from '../../shared/rpc/cluster-protocol.ts';
import { isRemote } from '../../shared/storage/storage-for.ts';
import { writableStorageFor } from '../../shared/storage/writable-for.ts';

/** Tasks name files by the leader's paths. The node's own --data, if it has one, must lead there too. */
export async function readData(
  { root, name, secret }: Command & { kind: 'readData' },
  ownRoot = root,
): Promise<DataSight> {
  const elsewhere = { fault: `its own --data is ${ownRoot}` };
  if (ownRoot !== root && (isRemote(root) || isRemote(ownRoot))) return elsewhere;
  const access = { secrets: [secret], signal: AbortSignal.timeout(JOIN_TIMEOUT_MS), counters: {} };
  const storage = writableStorageFor(root, access);
  try {
    if (ownRoot !== root && !(await storage.get(`${ownRoot}/${name}`))) return elsewhere;
    return { bytes: await storage.get(`${root}/${name}`) };
  } catch (error) {
    return { fault: error instanceof ShoalError ? error.message : String(error) };
  }
}
