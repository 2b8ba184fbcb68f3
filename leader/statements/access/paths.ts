import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { plainPath } from '../../../shared/storage/fence.ts';
import { isGlob } from '../../../shared/storage/glob.ts';
import { permissionsOf, THE_DATABASE } from '../../access/permissions.ts';
import type { PathGrant } from '../../catalog/access-objects.ts';
import type { Name } from '../../sql/ast.ts';
import type { AccessAs } from '../../sql/ast-access.ts';
import type { StatementContext } from '../context.ts';
import { granteesOf } from './role-names.ts';

const ABSOLUTE = /^(?:\/|s3:\/\/\w|https?:\/\/[^/@?#]+(?:\/[^?#]*)?$)/i;

/** GRANT and REVOKE ... ON PATH. */
export function changePaths(statement: AccessAs<'paths'>, context: StatementContext): void {
  const { rights, transaction } = context;
  rights.checkAdministrator(`${statement.verb} a path`);
  const named = granteesOf(statement, context).flatMap((grantee) =>
    statement.prefixes
      .map(prefixOf)
      .flatMap((prefix) =>
        statement.privileges.map((privilege): PathGrant => ({ grantee, prefix, privilege })),
      ),
  );
  const permissions = permissionsOf(transaction.catalog, THE_DATABASE);
  const paths = new Map(permissions.paths?.map((grant) => [keyOf(grant), grant]));
  for (const grant of named) {
    if (statement.verb === 'grant') paths.set(keyOf(grant), grant);
    else paths.delete(keyOf(grant));
  }
  transaction.put({ ...permissions, paths: [...paths.values()] });
}

function keyOf({ grantee, privilege, prefix }: PathGrant): string {
  return `${grantee} ${privilege} ${prefix}`;
}

/** Always a whole folder, so that `/data` does not open `/data-private`. */
function prefixOf({ text, offset }: Name): string {
  const isPlain = ABSOLUTE.test(text) && (/^http/i.test(text) || !isGlob(text));
  const prefix = isPlain ? plainPath(text.replace(/\/?$/, '/')) : undefined;
  if (prefix !== undefined) return prefix;
  throw new ShoalError('invalidParameterValue', 'this is not a prefix that can be granted', {
    offset,
    hint: 'Give an absolute folder, or an s3:// or HTTP URL, with no wildcard, user or query.',
  });
}
