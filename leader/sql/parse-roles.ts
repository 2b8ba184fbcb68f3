// CREATE, ALTER and DROP of users, roles and groups, and SET ROLE, as PostgreSQL and Redshift spell them.

import type { AccessAction, RoleFlags, RoleName, RoleOptions, SetRole } from './ast-access.ts';
import { syntaxError } from './errors.ts';
import type { Parser } from './parser.ts';

export type RoleNoun = 'user' | 'role' | 'group';

/** Each can have NO before it. Redshift's CREATEUSER makes a superuser. */
const FLAGS = new Map<string, keyof RoleFlags>([
  ['login', 'canLogin'],
  ['superuser', 'isAdministrator'],
  ['createuser', 'isAdministrator'],
  ['createrole', 'createsRoles'],
  ['createdb', 'createsDatabases'],
  ['inherit', 'inherits'],
]);

const STAND_INS = new Map<string, RoleName['standsFor']>([
  ['current_user', 'current'],
  ['current_role', 'current'],
  ['session_user', 'session'],
]);

export function parseRoleName(parser: Parser): RoleName {
  const standsFor = STAND_INS.get(parser.keyword());
  return { ...parser.name(), standsFor };
}

export function parseRoleNames(parser: Parser): RoleName[] {
  return parser.commaList(() => parseRoleName(parser));
}

export function parseCreateRole(parser: Parser, noun: RoleNoun): AccessAction {
  const name = parser.name();
  const lists: Record<'joins' | 'members' | 'admins', RoleName[]> = {
    joins: [],
    members: [],
    admins: [],
  };
  const acceptList = () => {
    if (parser.accept('in', 'role') || parser.accept('in', 'group')) return lists.joins;
    if (parser.acceptOneOf('role', 'user')) return lists.members;
    return parser.accept('admin') ? lists.admins : undefined;
  };
  const given = parseOptions(
    parser,
    () => acceptList()?.push(...parseRoleNames(parser)) !== undefined,
  );
  const options = { ...given, flags: { canLogin: noun === 'user', ...given.flags } };
  return { action: 'createRole', name, options, ...lists };
}

export function parseAlterRole(parser: Parser, noun: RoleNoun): AccessAction {
  const name = parseRoleName(parser);
  if (parser.accept('rename', 'to')) return { action: 'renameRole', name, to: parser.name() };
  const change = noun === 'group' ? parser.acceptOneOf('add', 'drop') : undefined;
  if (change) {
    parser.expect('user');
    const verb = change === 'add' ? 'grant' : 'revoke';
    const grantees = parseRoleNames(parser);
    return { action: 'membership', verb, roles: [name], grantees, isOption: false };
  }
  for (const word of ['set', 'reset']) parser.refuse("a role's own setting", word);
  return { action: 'alterRole', name, options: parseOptions(parser, () => false) };
}

export function parseDropRole(parser: Parser): AccessAction {
  const ifExists = parser.accept('if', 'exists');
  const names = parser.commaList(() => parser.name());
  parser.acceptOneOf('force', 'restrict');
  return { action: 'dropRole', names, ifExists };
}

function parseOptions(parser: Parser, acceptOther: () => boolean): RoleOptions {
  parser.accept('with');
  let options: RoleOptions = { flags: {} };
  while (parser.peek().kind !== 'end' && !parser.at(';')) {
    if (acceptOther()) continue;
    const { offset } = parser;
    const { flags = {}, ...others } = parseOption(parser);
    const said = { ...options, ...options.flags };
    if (Object.keys({ ...flags, ...others }).some((key) => key in said)) {
      throw syntaxError('conflicting or redundant options', offset);
    }
    options = { ...options, ...others, flags: { ...options.flags, ...flags } };
  }
  return options;
}

function parseOption(parser: Parser): Partial<RoleOptions> {
  const word = parser.keyword();
  const flag = FLAGS.get(word.replace(/^no/, ''));
  if (flag && parser.accept(word)) return { flags: { [flag]: !word.startsWith('no') } };
  if (parser.accept('password') || parser.accept('encrypted', 'password')) {
    if (parser.acceptOneOf('null', 'disable')) return { password: null };
    return { password: parser.string('a password in single quotes, or NULL') };
  }
  if (parser.accept('valid', 'until')) return { validUntil: parser.expression() };
  if (parser.accept('connection', 'limit')) {
    if (parser.accept('unlimited')) return { connectionLimit: null };
    const isNegative = parser.accept('-');
    if (parser.peek().kind !== 'number') throw parser.unexpected('a number, or UNLIMITED');
    const count = Math.round(Number(parser.take().text));
    return { connectionLimit: isNegative ? null : count };
  }
  // Every role is so.
  if (parser.acceptOneOf('noreplication', 'nobypassrls')) return {};
  if (parser.accept('syslog', 'access', 'restricted')) return {};
  for (const words of [
    'replication',
    'bypassrls',
    'syslog access',
    'session timeout',
    'externalid',
  ]) {
    parser.refuse(words.toUpperCase(), ...words.split(' '));
  }
  throw parser.unexpected('an option, such as PASSWORD or LOGIN');
}

/** Undefined if the statement sets something else. */
export function parseSetRole(parser: Parser): SetRole | undefined {
  for (const lead of [['set'], ['set', 'session'], ['set', 'local'], ['reset']]) {
    const isRole = parser.accept(...lead, 'role');
    if (!isRole && !parser.accept(...lead, 'session', 'authorization')) continue;
    const which = isRole ? 'current' : 'session';
    const statement = { kind: 'setRole', which, isLocal: lead[1] === 'local' } as const;
    if (lead[0] === 'reset') return { ...statement, tag: 'RESET' };
    parser.acceptOneOf('to', '=');
    if (parser.acceptOneOf('none', 'default')) return { ...statement, tag: 'SET' };
    const name = parser.atName() ? parser.name() : parser.string("a role's name");
    return { ...statement, tag: 'SET', name: name.text === 'none' ? undefined : name };
  }
  return undefined;
}
