import { SCHEME } from '../../../shared/storage/s3/address.ts';
import { type Secret, secretFor } from '../../../shared/storage/secret.ts';
import { storagePath } from '../../sources/iceberg/locations.ts';
import type { AttachedContext } from '../attached-catalog.ts';
import type { LoadedTable } from './loaded-table.ts';
import type { Settings } from './settings.ts';

const URL_STYLES = new Map<string | undefined, Secret['urlStyle']>([
  ['true', 'path'],
  ['false', 'vhost'],
]);

/** The credential with the longest prefix comes before the table's configuration. */
function configFor(folder: string, { config, credentials }: LoadedTable) {
  const [closest] = credentials
    .filter(({ prefix }) => folder.startsWith(prefix.replace(/^s3[an]/i, 's3')))
    .sort((a, b) => b.prefix.length - a.prefix.length);
  if (!closest) return config;
  // A session token belongs with its own key.
  const rest = [...config].filter(([name]) => name !== 's3.session-token');
  return new Map([...rest, ...closest.config]);
}

/**
 * Lends the statement the keys that came with a table. They serve its own folders only, however
 * wide their prefix: the statement's other files must not go to an endpoint of the catalog's
 * choosing. Nor must our own keys, so an endpoint that comes without keys is passed over.
 */
export function lendVendedKeys(
  table: LoadedTable,
  { name, takesVendedKeys }: Settings,
  context: AttachedContext,
): void {
  if (!takesVendedKeys) return;
  for (const recorded of [table.metadata.location, table.dataFolder, table.metadataFolder]) {
    const folder = `${storagePath(recorded)}/`;
    const config = configFor(folder, table);
    const accessKeyId = config.get('s3.access-key-id');
    const secretAccessKey = config.get('s3.secret-access-key');
    if (!folder.startsWith(SCHEME) || !accessKeyId || !secretAccessKey) continue;
    const own = secretFor(folder, context.access.secrets);
    context.lend({
      label: `the keys from catalog "${name}"`,
      scopes: [folder],
      keys: { accessKeyId, secretAccessKey, sessionToken: config.get('s3.session-token') },
      region: config.get('client.region') ?? config.get('s3.region') ?? own?.region,
      endpoint: config.get('s3.endpoint') ?? own?.endpoint,
      urlStyle: URL_STYLES.get(config.get('s3.path-style-access')) ?? own?.urlStyle,
      useSsl: own?.useSsl,
    });
  }
}
