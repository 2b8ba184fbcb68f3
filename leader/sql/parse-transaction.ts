import {
  ISOLATION_LEVELS,
  type Lock,
  type TransactionModes,
  type TransactionStatement,
} from './ast-transaction.ts';
import type { Parser } from './parser.ts';

const kind = 'transaction';

const LOCK_MODES = new Map<string, Lock['mode']>([
  ['access share', 'none'],
  ['row share', 'none'],
  ['row exclusive', 'shared'],
  ['share update exclusive', 'shared'],
  ['share row exclusive', 'exclusive'],
  ['share', 'exclusive'],
  ['exclusive', 'exclusive'],
  ['access exclusive', 'exclusive'],
]);

const CHANGING = ['update', 'delete', 'truncate'] as const;
const LOCK_PRIVILEGES = new Map<string, Lock['privileges']>([
  ['access share', ['select']],
  ['row exclusive', ['insert', ...CHANGING]],
]);

/** Undefined if the statement is of another kind. */
export function parseTransaction(parser: Parser): TransactionStatement | undefined {
  if (parser.accept('start')) {
    parser.expect('transaction');
    return { kind, action: 'begin', modes: parseModes(parser) };
  }
  if (parser.accept('lock')) return { kind, ...parseLock(parser) };
  if (parser.accept('savepoint')) return { kind, action: 'savepoint', name: parser.name() };
  if (parser.accept('release')) return { kind, action: 'release', name: parseSavepoint(parser) };

  const verb = parser.acceptOneOf('begin', 'commit', 'end', 'rollback', 'abort');
  if (!verb) return undefined;
  parser.acceptOneOf('work', 'transaction');
  if (verb === 'begin') return { kind, action: verb, modes: parseModes(parser) };
  if (verb === 'rollback' && parser.accept('to')) {
    return { kind, action: 'rollbackTo', name: parseSavepoint(parser) };
  }
  parser.refuse('AND CHAIN', 'and', 'chain');
  parser.accept('and', 'no', 'chain');
  return { kind, action: verb === 'commit' || verb === 'end' ? 'commit' : 'rollback' };
}

function parseSavepoint(parser: Parser) {
  if (parser.atName(1)) parser.accept('savepoint');
  return parser.name();
}

export function parseModes(parser: Parser): TransactionModes {
  let isReadOnly: boolean | undefined;
  let isolation: string | undefined;
  for (; ; parser.accept(',')) {
    if (parser.accept('read', 'only')) isReadOnly = true;
    else if (parser.accept('read', 'write')) isReadOnly = false;
    else if (parser.accept('isolation', 'level')) {
      isolation = ISOLATION_LEVELS.find((level) => parser.accept(...level.split(' ')));
      if (!isolation) throw parser.unexpected('an isolation level, such as REPEATABLE READ');
    } else if (!parser.accept('deferrable') && !parser.accept('not', 'deferrable')) {
      return { isolation, isReadOnly };
    }
  }
}

function parseLock(parser: Parser): Lock {
  parser.accept('table');
  const tables = parser.commaList(() => parser.objectName());
  const [words, mode] = parser.accept('in')
    ? parseLockMode(parser)
    : (['exclusive', 'exclusive'] as const);
  const privileges = LOCK_PRIVILEGES.get(words) ?? CHANGING;
  return { action: 'lock', tables, mode, privileges, waits: !parser.accept('nowait') };
}

function parseLockMode(parser: Parser): [string, Lock['mode']] {
  for (const [words, mode] of LOCK_MODES) {
    if (parser.accept(...words.split(' '), 'mode')) return [words, mode];
  }
  throw parser.unexpected('a lock mode, such as EXCLUSIVE MODE');
}
