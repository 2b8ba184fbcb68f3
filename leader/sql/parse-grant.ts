// GRANT, REVOKE and ALTER DEFAULT PRIVILEGES.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { PRIVILEGES } from '../catalog/access-objects.ts';
import type { Name } from './ast.ts';
import type { AccessAction, Granting, GrantTarget, PrivilegeChange } from './ast-access.ts';
import { syntaxError, unsupported } from './errors.ts';
import { parseCascade } from './parse-alter.ts';
import { parseRoleName, parseRoleNames } from './parse-roles.ts';
import type { Parser } from './parser.ts';

type Verb = Granting['verb'];

/** The words before ON, TO or FROM: privileges, or roles. */
interface Head {
  readonly verb: Verb;
  readonly words: readonly Name[] | 'all';
  readonly isOptionOnly: boolean;
}

const KNOWN = {
  ...PRIVILEGES,
  // An attachment is a database too, and only the catalog tells the two apart.
  database: [...new Set([...PRIVILEGES.database, ...PRIVILEGES.attachment])],
  path: ['read', 'write'],
} as const;
const KINDS = {
  tables: 'table',
  allTables: 'table',
  schemas: 'schema',
  database: 'database',
} as const;
const OTHER_OBJECTS = [
  'sequence',
  'function',
  'procedure',
  'routine',
  'language',
  'type',
  'datashare',
];

export function parseGrant(parser: Parser, verb: Verb): AccessAction {
  const head = parseHead(parser, verb);
  if (head.words !== 'all' && !parser.at('on')) {
    return { action: 'membership', roles: head.words, ...parseTail(parser, head, 'admin') };
  }
  parser.expect('on');
  if (parser.peek(1).kind === 'string' && parser.accept('path')) {
    const prefixes = parser.commaList(() => parser.string('a path in single quotes'));
    const privileges = head.words === 'all' ? KNOWN.path : privilegesOf(head.words, 'path');
    const { offset } = parser;
    const tail = parseTail(parser, head, 'grant');
    if (tail.isOption) throw unsupported('a grant option on a path', offset);
    return { action: 'paths', prefixes, privileges, ...tail };
  }
  const target = parseTarget(parser);
  return { action: 'privileges', target, change: parseChange(parser, head, KINDS[target.on]) };
}

export function parseDefaultPrivileges(parser: Parser): AccessAction {
  const creators = [];
  const schemas = [];
  for (;;) {
    if (parser.accept('for', 'role') || parser.accept('for', 'user')) {
      creators.push(...parseRoleNames(parser));
    } else if (parser.accept('in', 'schema')) {
      schemas.push(...parser.commaList(() => parser.schemaName()));
    } else break;
  }
  const verb = parser.acceptOneOf('grant', 'revoke');
  if (!verb) throw parser.unexpected('GRANT or REVOKE');
  const head = parseHead(parser, verb);
  parser.expect('on');
  for (const word of OTHER_OBJECTS) parser.refuse(`ON ${word.toUpperCase()}S`, `${word}s`);
  const plural = parser.acceptOneOf('tables', 'schemas');
  if (!plural) throw parser.unexpected('TABLES or SCHEMAS');
  const on = KINDS[plural];
  return { action: 'defaults', creators, schemas, on, change: parseChange(parser, head, on) };
}

function parseHead(parser: Parser, verb: Verb): Head {
  const isOptionOnly =
    verb === 'revoke' && ['grant', 'admin'].some((word) => parser.accept(word, 'option', 'for'));
  const words = parser.accept('all')
    ? 'all'
    : parser.commaList(() => {
        if (parser.atName(1) && parser.keyword(1) !== 'on') parser.accept('role');
        return parser.label();
      });
  if (words === 'all') parser.accept('privileges');
  parser.refuse('a privilege on columns', '(');
  return { verb, words, isOptionOnly };
}

function parseTarget(parser: Parser): GrantTarget {
  const schemas = () => parser.commaList(() => parser.schemaName());
  if (parser.accept('all', 'tables', 'in', 'schema')) return { on: 'allTables', names: schemas() };
  for (const word of OTHER_OBJECTS) {
    parser.refuse(`ON ALL ${word.toUpperCase()}S`, 'all', `${word}s`);
    if (parser.atName(1)) parser.refuse(`ON ${word.toUpperCase()}`, word);
  }
  const noun = parser.atName(1) ? parser.acceptOneOf('table', 'schema', 'database') : undefined;
  if (noun === 'schema') return { on: 'schemas', names: schemas() };
  if (noun === 'database') return { on: 'database', names: parser.commaList(() => parser.name()) };
  return { on: 'tables', names: parser.commaList(() => parser.objectName()) };
}

function parseChange(parser: Parser, head: Head, kind: keyof typeof PRIVILEGES): PrivilegeChange {
  const privileges = head.words === 'all' ? 'all' : privilegesOf(head.words, kind);
  return { privileges, ...parseTail(parser, head, 'grant') };
}

function parseTail(parser: Parser, { verb, isOptionOnly }: Head, option: 'grant' | 'admin') {
  parser.expect(verb === 'grant' ? 'to' : 'from');
  const grantees = parser.commaList(() => {
    const isMarked = parser.atName(1) && !['cascade', 'restrict'].includes(parser.keyword(1));
    if (isMarked) parser.acceptOneOf('group', 'role');
    return parseRoleName(parser);
  });
  const isOption = verb === 'grant' ? parser.accept('with', option, 'option') : isOptionOnly;
  parser.refuse('GRANTED BY', 'granted', 'by');
  const cascade = verb === 'revoke' && parseCascade(parser);
  return { verb, grantees, isOption, cascade };
}

function privilegesOf<Kind extends keyof typeof KNOWN>(words: readonly Name[], kind: Kind) {
  const known: readonly (typeof KNOWN)[Kind][number][] = KNOWN[kind];
  return words.map(({ text, offset }) => {
    const word = text === 'temp' ? 'temporary' : text;
    const privilege = known.find((each) => each === word);
    if (privilege) return privilege;
    const shown = word.toUpperCase();
    const hint = `A ${kind} has ${known.join(', ').toUpperCase()}.`;
    if (word === 'alter' || word === 'drop') {
      throw unsupported(
        `the ${shown} privilege`,
        offset,
        'Make a role the owner, and grant that role.',
      );
    }
    if (
      !Object.values(KNOWN)
        .flat()
        .some((each) => each === word)
    ) {
      throw syntaxError(`unrecognized privilege type "${text}"`, offset, hint);
    }
    const message = `invalid privilege type ${shown} for a ${kind}`;
    throw new ShoalError('invalidGrantOperation', message, { offset, hint });
  });
}
