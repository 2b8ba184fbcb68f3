// Where an attachment leads, and so where its secret goes.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { parseAddress } from '../../shared/remote/address.ts';
import { concealUrls } from '../sql/conceal.ts';
import type { Attachment } from './attached-catalog.ts';
import type { Login } from './options.ts';

/** Nobody can read a secret, so one that names its server must not be sent to any other. */
export function withLogin(attachment: Attachment, login: Login, label: string): Attachment {
  const merged = { ...attachment, options: { ...login.options, ...attachment.options } };
  const { host, endpoint, oauth2_server_uri: tokenServer } = login.options;
  const asSecretSays = { ...attachment, target: '', options: login.options };
  const isMoved = (host || endpoint) && serverOf(merged) !== serverOf(asSecretSays);
  const asksElsewhere =
    (endpoint || tokenServer) && merged.options.oauth2_server_uri !== tokenServer;
  if (!isMoved && !asksElsewhere) return merged;
  const message = `${label} is for another server than attachment "${attachment.name}" names`;
  const hint = 'Leave the address to the secret, or make another secret.';
  throw new ShoalError('invalidParameterValue', message, { hint });
}

/** Safe to show. */
export function serverOf({ name, type, target, options }: Attachment): string | undefined {
  if (type === 'iceberg')
    return options.endpoint && concealUrls(options.endpoint).replace(/\/+$/, '');
  // A secret may leave the user to the attachment.
  const { host, port } = parseAddress(type, target, { user: name, ...options }, name);
  return `${host.toLowerCase()}:${port}`;
}
