// CREATE, ALTER and DROP ROLE.

import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { denied, type Rights } from '../../access/rights.ts';
import { PLAIN_ROLE, Roles } from '../../access/roles.ts';
import { deriveVerifier, formatVerifier, parseVerifier } from '../../access/scram.ts';
import { Binder } from '../../bind/binder.ts';
import { bindMomentMs } from '../../bind/moment.ts';
import { ADMIN, type RoleDefinition } from '../../catalog/access-objects.ts';
import type { Expression, Name } from '../../sql/ast.ts';
import type { AccessAs, CreateRole, RoleOptions } from '../../sql/ast-access.ts';
import { unsupported } from '../../sql/errors.ts';
import type { StatementContext } from '../context.ts';
import { checkedName } from '../ddl/new-name.ts';
import { changeMembership } from './membership.ts';
import { refuseIfNeeded } from './owned.ts';
import { roleNamed } from './role-names.ts';

const RESERVED = /^(?:pg_|(?:public|none|current_user|current_role|session_user)$)/;
const OTHER_HASH = /^(?:md5[\da-f]{32}$|sha256\||SCRAM-SHA-256\$)/;

export async function createRole(statement: CreateRole, context: StatementContext): Promise<void> {
  const { name, options, joins, members, admins } = statement;
  checkManages(context.rights, options.flags.isAdministrator ?? false, 'create');
  const role = { ...PLAIN_ROLE, id: randomUUID(), name: freeName(name, context) };
  context.transaction.put(await withOptions(role, options, context));
  const grant = { action: 'membership', verb: 'grant', isOption: false } as const;
  changeMembership({ ...grant, roles: joins, grantees: [name] }, context);
  changeMembership({ ...grant, roles: [name], grantees: members }, context);
  changeMembership({ ...grant, roles: [name], grantees: admins, isOption: true }, context);
}

export async function alterRole(
  { name, options }: AccessAs<'alterRole'>,
  context: StatementContext,
) {
  const { rights, logins } = context;
  const role = roleNamed(name, context);
  const { flags, password, ...others } = options;
  const isOwnPassword =
    role.id === rights.user.id && Object.keys({ ...flags, ...others }).length === 0;
  if (!isOwnPassword)
    checkManages(rights, role.isAdministrator || 'isAdministrator' in flags, 'alter');
  if (role.id === ADMIN) {
    if (flags.isAdministrator === false || flags.canLogin === false || others.validUntil) {
      throw builtIn('locked out', name);
    }
    if (password !== undefined && logins.hasGivenPassword) {
      const hint = 'Change SHOAL_ADMIN_PASSWORD, and start the leader again.';
      throw denied('the password of "admin" comes from the environment', { hint });
    }
  }
  context.transaction.put(await withOptions(role, options, context));
}

export function renameRole({ name, to }: AccessAs<'renameRole'>, context: StatementContext): void {
  const role = roleNamed(name, context);
  if (isActing(role, context)) throw unsupported("renaming the session's own user", name.offset);
  checkManages(context.rights, role.isAdministrator, 'rename');
  if (role.id === ADMIN) throw builtIn('renamed', name);
  context.transaction.put({ ...role, name: freeName(to, context) });
}

export function dropRoles(
  { names, ifExists }: AccessAs<'dropRole'>,
  context: StatementContext,
): void {
  const { rights, transaction } = context;
  checkManages(rights, false, 'drop');
  for (const name of names) {
    const roles = new Roles(transaction.catalog);
    const role = ifExists ? roles.find(name.text) : roles.named(name);
    if (!role) continue;
    if (isActing(role, context)) {
      const message = "the session's own user cannot be dropped";
      throw new ShoalError('objectInUse', message, { offset: name.offset });
    }
    checkManages(rights, role.isAdministrator, 'drop');
    if (role.id === ADMIN) throw builtIn('dropped', name);
    refuseIfNeeded(role, transaction.catalog);
    for (const member of roles.all()) {
      const memberOf = member.memberOf.filter((each) => each.role !== role.id);
      if (memberOf.length < member.memberOf.length) transaction.put({ ...member, memberOf });
    }
    transaction.drop(role.id);
  }
}

function checkManages(rights: Rights, concernsAdministrator: boolean, verb: string): void {
  if (concernsAdministrator) rights.checkAdministrator(`${verb} an administrator`);
  if (rights.isAdministrator || rights.user.createsRoles) return;
  throw denied(`permission denied to ${verb} role`, { hint: 'That needs CREATEROLE.' });
}

function isActing({ id }: RoleDefinition, { acting }: StatementContext): boolean {
  return id === acting.current || id === acting.session;
}

function builtIn(participle: string, { offset }: Name): ShoalError {
  return denied(`the built-in administrator cannot be ${participle}`, { offset });
}

function freeName(name: Name, { transaction }: StatementContext): string {
  const { text, offset } = name;
  if (RESERVED.test(text)) {
    throw new ShoalError('reservedName', `the role name "${text}" is reserved`, { offset });
  }
  if (!new Roles(transaction.catalog).find(text)) return checkedName(name);
  throw new ShoalError('duplicateObject', `role "${text}" already exists`, { offset });
}

async function withOptions(
  role: RoleDefinition,
  { flags, password, connectionLimit, validUntil }: RoleOptions,
  context: StatementContext,
): Promise<RoleDefinition> {
  return {
    ...role,
    ...flags,
    ...(password !== undefined && { verifier: await verifierOf(password) }),
    ...(connectionLimit !== undefined && { connectionLimit: connectionLimit ?? undefined }),
    ...(validUntil && { validUntilMs: await momentMs(validUntil, context) }),
  };
}

/** psql's `\password` sends a verifier in the password's place. */
async function verifierOf(password: Name | null): Promise<string | undefined> {
  if (!password?.text) return undefined;
  const hashed = parseVerifier(password.text);
  if (hashed || !OTHER_HASH.test(password.text)) {
    return formatVerifier(hashed ?? (await deriveVerifier(password.text)));
  }
  const hint = 'Give the password itself, or its SCRAM-SHA-256 verifier.';
  throw unsupported('this hash of a password', password.offset, hint);
}

async function momentMs(
  syntax: Expression,
  context: StatementContext,
): Promise<number | undefined> {
  if (syntax.kind === 'string' && syntax.text.toLowerCase() === 'infinity') return undefined;
  return bindMomentMs(new Binder(await context.bindContext([])), syntax, 'VALID UNTIL');
}
