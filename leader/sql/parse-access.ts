import type { AccessAction, AccessStatement, SetRole } from './ast-access.ts';
import { unsupported } from './errors.ts';
import { parseCascade } from './parse-alter.ts';
import { parseDefaultPrivileges, parseGrant } from './parse-grant.ts';
import {
  parseAlterRole,
  parseCreateRole,
  parseDropRole,
  parseRoleName,
  parseRoleNames,
  parseSetRole,
} from './parse-roles.ts';
import type { Parser } from './parser.ts';

function tagged(tag: string, action: AccessAction): AccessStatement {
  return { kind: 'access', tag, ...action };
}

/** Undefined unless the statement is about roles, ownership or privileges. */
export function parseAccess(parser: Parser): AccessStatement | SetRole | undefined {
  const { offset } = parser;
  const verb = parser.acceptOneOf('grant', 'revoke');
  if (verb) {
    const action = parseGrant(parser, verb);
    return tagged(verb.toUpperCase() + (action.action === 'membership' ? ' ROLE' : ''), action);
  }
  for (const noun of ['user', 'role', 'group'] as const) {
    if (parser.accept('create', noun)) return tagged('CREATE ROLE', parseCreateRole(parser, noun));
    if (parser.accept('alter', noun)) return tagged('ALTER ROLE', parseAlterRole(parser, noun));
    if (parser.accept('drop', noun)) return tagged('DROP ROLE', parseDropRole(parser));
  }
  if (parser.accept('alter', 'default', 'privileges')) {
    return tagged('ALTER DEFAULT PRIVILEGES', parseDefaultPrivileges(parser));
  }
  if (parser.accept('alter', 'schema')) {
    const name = parser.schemaName();
    if (!parser.accept('owner', 'to')) {
      throw unsupported('ALTER SCHEMA', offset, 'Only its owner can change, by OWNER TO.');
    }
    return tagged('ALTER SCHEMA', { action: 'schemaOwner', name, to: parseRoleName(parser) });
  }
  if (parser.accept('reassign', 'owned', 'by')) {
    const owners = parseRoleNames(parser);
    parser.expect('to');
    return tagged('REASSIGN OWNED', { action: 'reassignOwned', owners, to: parseRoleName(parser) });
  }
  if (parser.accept('drop', 'owned', 'by')) {
    const owners = parseRoleNames(parser);
    const cascade = parseCascade(parser);
    return tagged('DROP OWNED', { action: 'dropOwned', owners, cascade });
  }
  return parseSetRole(parser);
}
