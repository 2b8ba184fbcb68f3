import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { namesServer } from '../../shared/remote/address.ts';
import type { AttachmentDefinition } from '../catalog/objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import type { Seal } from '../secrets/seal.ts';
import type { Secrets } from '../secrets/secrets.ts';
import type { Attach } from '../sql/ast-attach.ts';
import { unnamedSecret } from '../sql/parse-secret.ts';
import type { AttachedCatalog, Attachment } from './attached-catalog.ts';
import { connect } from './connectors.ts';
import { withLogin } from './locations.ts';
import { defineAttachment, type Login } from './options.ts';

type Sealed = Pick<Attachment, 'target' | 'options'>;

interface Connected {
  readonly login: Login | undefined;
  readonly catalog: Promise<AttachedCatalog>;
}

/** Makes the definitions that the catalog keeps, and turns them back into something to call. */
export class Attachments {
  private readonly connected = new WeakMap<AttachmentDefinition, Connected>();

  constructor(
    private readonly secrets: Secrets,
    private readonly seal: Seal,
  ) {}

  define(statement: Attach, id: string, catalog: CatalogView): AttachmentDefinition {
    const { name, type, readOnly, secret: named, target, options } = defineAttachment(statement);
    // A secret that was not asked for must never go to an address that it does not name itself.
    const hasAddress = type === 'iceberg' ? options.endpoint : namesServer(type, target, options);
    const unnamed = unnamedSecret(type);
    const usesUnnamed = !hasAddress && this.secrets.named(unnamed, catalog);
    const secret = named ?? (usesUnnamed ? unnamed : undefined);
    const sealed = this.seal.close(JSON.stringify({ target, options } satisfies Sealed));
    return { kind: 'attachment', id, name, type, secret, readOnly, sealed };
  }

  /** With its secret as `catalog` has it. */
  open(definition: AttachmentDefinition, catalog: CatalogView): Attachment {
    const { name, type, readOnly, secret, sealed } = definition;
    const text = this.seal.open(sealed);
    if (text === undefined) throw unreadable(`attachment "${name}"`, 'ATTACH OR REPLACE');
    const attachment = { name, type, readOnly, ...(JSON.parse(text) as Sealed) };
    const login = this.loginOf(definition, catalog);
    return login ? withLogin(attachment, login, `secret "${secret}"`) : attachment;
  }

  catalogOf(definition: AttachmentDefinition, catalog: CatalogView): Promise<AttachedCatalog> {
    const login = this.loginOf(definition, catalog);
    const known = this.connected.get(definition);
    if (known && known.login === login) return known.catalog;
    const connected = { login, catalog: connect(this.open(definition, catalog)) };
    this.connected.set(definition, connected);
    return connected.catalog;
  }

  private loginOf(definition: AttachmentDefinition, catalog: CatalogView): Login | undefined {
    const { name, type, secret } = definition;
    if (secret === undefined) return undefined;
    const found = this.secrets.named(secret, catalog);
    if (!found) {
      // A name that stands for nothing may be a misplaced password, until ATTACH has accepted it.
      const isStored = catalog.get(definition.id) === definition;
      const message = `the secret ${isStored ? `"${secret}" ` : ''}of attachment "${name}" does not exist`;
      const hint = 'Use CREATE SECRET. A temporary one is known to one leader, until that stops.';
      throw new ShoalError('undefinedObject', message, { hint });
    }
    if ('scopes' in found && found.isUnreadable) {
      throw unreadable(found.label, 'CREATE OR REPLACE SECRET');
    }
    if ('type' in found && found.type === type) return found;
    const message = `attachment "${name}" needs a secret of TYPE ${type}, which "${secret}" is not`;
    throw new ShoalError('wrongObjectType', message);
  }
}

function unreadable(label: string, remedy: string): ShoalError {
  const message = `${label} was stored under another cluster secret, and cannot be read`;
  const hint = `Start the leader with that cluster secret, or use ${remedy}.`;
  return new ShoalError('invalidAuthorization', message, { hint });
}
