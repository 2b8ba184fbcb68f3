import { dialledAddress, formatAddress, plainHost } from '../../shared/rpc/address.ts';
import { checkHealth } from '../../shared/rpc/health.ts';
import { readCertificates, type TlsFiles } from '../../shared/rpc/tls.ts';
import { print } from './output.ts';

interface HealthOptions extends TlsFiles {
  readonly host: string;
  readonly port: number;
}

/** `shoal health`. Its flags are those of the process to check, so their variables serve both. */
export async function runHealth({ host, port, tlsCert, tlsCa }: HealthOptions): Promise<void> {
  const [cert, ca] = [tlsCert, tlsCa].map((path) => path && readCertificates(path));
  const address = dialledAddress(formatAddress(plainHost(host), port));
  await checkHealth(address, cert || ca ? { cert, ca } : undefined);
  await print('serving\n');
}
