import { formatAddress } from '../../shared/rpc/address.ts';
import type { NodeSettings } from '../../shared/rpc/node-launch.ts';
import { Peers } from '../../shared/rpc/peers.ts';
import { createServer, listen } from '../../shared/rpc/server.ts';
import { Signer } from '../../shared/rpc/signer.ts';
import { startExecutor } from '../execute/start-executor.ts';
import { CodeStore } from './code-store.ts';
import { addExchangeService } from './exchange-service.ts';
import type { Executor } from './executor.ts';
import { LeaderLink } from './leader-link.ts';
import { readData } from './read-data.ts';

/** Joins a leader and works for it. Rejects, with the reason, when that is over. */
export async function runNode(
  settings: NodeSettings,
  leader: Promise<string>,
  onJoined: (address: string) => void,
): Promise<never> {
  const { slices, memoryBytes } = settings;
  const signer = new Signer(settings.secret);
  const peers = new Peers(signer);
  const server = createServer();
  const [executor, port] = await Promise.all([
    startExecutor({ slices, memoryBytes, fetch: peers.fetch.bind(peers) }),
    listen(server, settings.host, settings.port),
  ]);
  const address = formatAddress(settings.advertise, port);
  addExchangeService(server, address, signer, executor);

  const link = new LeaderLink(await leader);
  try {
    await link.handshake(signer, address, settings);
    return await obey(link, executor, peers, settings.dataRoot, () => onJoined(address));
  } finally {
    link.close();
  }
}

async function obey(
  link: LeaderLink,
  executor: Executor,
  peers: Peers,
  dataRoot: string | undefined,
  onAdmitted: () => void,
): Promise<never> {
  const codeStore = new CodeStore();
  for (;;) {
    const command = await link.nextCommand();
    switch (command.kind) {
      case 'probe':
        peers
          .probe(command.address)
          .then((reached) => link.send({ kind: 'probed', id: command.id, reached }));
        break;
      case 'readData':
        link.send({ kind: 'dataRead', id: command.id, sight: await readData(command, dataRoot) });
        break;
      case 'forget':
        peers.forget(command.address);
        break;
      case 'admit':
        onAdmitted();
        break;
      case 'run':
        executor
          .run(command.task, codeStore.modulesFor(command.task, command.code), (progress) =>
            link.send({ kind: 'progress', id: command.id, progress }),
          )
          .then((report) => link.send({ kind: 'report', id: command.id, report }));
        break;
      case 'stop':
        executor.stop(command.query, command.stream);
        break;
      case 'release':
        executor.release(command.query);
        break;
      default:
        command satisfies never;
    }
  }
}
