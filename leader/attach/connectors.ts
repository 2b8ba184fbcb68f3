import type { AttachmentType } from '../catalog/objects.ts';
import type { AttachedCatalog, Attachment } from './attached-catalog.ts';

interface Connector {
  /** Does no I/O. Throws if the target or an option makes no sense. */
  connect(attachment: Attachment): AttachedCatalog;
}

/** Each is loaded when it is first used. */
const CONNECTORS: Record<AttachmentType, () => Promise<Connector>> = {
  postgres: () => import('./database/database-catalog.ts'),
  mysql: () => import('./database/database-catalog.ts'),
  iceberg: () => import('./iceberg/rest-catalog.ts'),
};

export async function connect(attachment: Attachment): Promise<AttachedCatalog> {
  const connector = await CONNECTORS[attachment.type]();
  return connector.connect(attachment);
}
