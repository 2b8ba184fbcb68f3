import { quoteIdentifier } from '../../../shared/runtime/scalar/quoting.ts';
import { INFORMATION_SCHEMA, SYSTEM_SCHEMA } from '../../catalog/objects.ts';
import type { ListedTable, TableFilter } from '../../client/tables.ts';
import { RESERVED, wordSet } from '../../sql/keywords.ts';
import { COMMAND_NAMES } from './commands.ts';

const KEYWORDS = [
  ...RESERVED,
  ...wordSet(`
    add alter analyze begin bigint boolean by cascade column commit copy date decimal default delete
    describe distkey diststyle double drop exists explain filter grant index insert integer interval
    matched merge over partition primary recursive references rename replace reset revoke role
    rollback savepoint schema set show sortkey tables temporary timestamp truncate unload update
    user vacuum values varchar view
  `),
];

const NAME = String.raw`(?:[\p{L}\p{M}\p{N}_$]+|"[^"]*")`;
const NAMES = new RegExp(NAME, 'gu');
/** The name being typed, and that before its dot. */
const ending = (typed: string) => new RegExp(String.raw`(?:(${NAME})\.)?(${typed})$`, 'u');
const ENDING = ending(String.raw`[\p{L}\p{M}\p{N}_$]*`);
const QUOTED_ENDING = ending('"[^"]*');
/** What is whole: a string, a quoted name or a comment. */
const CLOSED = /'[^']*'|"[^"]*"|--.*\n|\/\*[\s\S]*?\*\//g;
const BEFORE_TABLE =
  /(?:\b(?:from|join|into|update|table|view|describe|truncate|copy|lock|vacuum)|\\dt?)\s+$/i;
/** Names are shorter, and it bounds the search for one. */
const LOOK_BACK = 2100;
const MAX_TABLES = 20;

export interface Completion {
  /** `text` goes in place of what lies from here to the cursor. */
  readonly start: number;
  readonly text: string;
  readonly choices: readonly string[];
}

interface Place {
  readonly typed: string;
  readonly qualifier?: string;
  readonly wantsTable: boolean;
}

type ListTables = (filter: TableFilter, signal: AbortSignal) => Promise<ListedTable[]>;

const plain = (name: string) => name.replaceAll('"', '').toLowerCase();

/** It asks the leader each time, so it knows what any session has just made. */
export class Completer {
  constructor(private readonly listTables: ListTables) {}

  async complete(text: string, cursor: number, signal: AbortSignal): Promise<Completion> {
    const before = text.slice(0, cursor);
    if (/^\\\S*$/.test(before)) return completion(before, cursor, COMMAND_NAMES);
    // A closing quote must not pass for an opening one.
    const open = /'|--|\/\*|"/.exec(before.replace(CLOSED, ' '))?.[0];
    if (open && open !== '"') return { start: cursor, text: '', choices: [] };
    const tail = before.slice(-LOOK_BACK);
    const [whole = '', qualifier, typed = ''] = (open ? QUOTED_ENDING : ENDING).exec(tail) ?? [];
    const wantsTable = BEFORE_TABLE.test(tail.slice(0, tail.length - whole.length));
    // In a failed transaction, or without a leader, there are still the keywords.
    const names = await this.#names(text, { typed, qualifier, wantsTable }, signal).catch(() => []);
    const isLower = /\p{Ll}/u.test(typed);
    const keywords = KEYWORDS.map((word) => (isLower ? word : word.toUpperCase()));
    const takesKeyword = !qualifier && !wantsTable && !open && typed !== '';
    return completion(typed, cursor, [...names, ...(takesKeyword ? keywords : [])]);
  }

  /** As SQL spells them. */
  async #names(text: string, { typed, qualifier, wantsTable }: Place, signal: AbortSignal) {
    const tables = await this.listTables({}, signal);
    const inSchema = tables.filter(({ schema }) => qualifier && plain(schema) === plain(qualifier));
    if (inSchema.length > 0) return inSchema.map(({ name }) => spelled(name));
    if (wantsTable) {
      // Unasked for, the system's tables would drown the user's.
      const hidden = [INFORMATION_SCHEMA, ...(typed.length < 2 ? [SYSTEM_SCHEMA] : [])];
      const bare = tables.filter(({ schema }) => !hidden.includes(schema));
      const schemas = tables.map(({ schema }) => `${spelled(schema)}.`);
      return qualifier ? [] : [...bare.map(({ name }) => spelled(name)), ...schemas];
    }
    const words = (text.match(NAMES) ?? []).map(plain);
    const owners = qualifier ? meantBy(plain(qualifier), words) : words;
    const named = tables.filter(({ name }) => owners.includes(plain(name))).slice(0, MAX_TABLES);
    // Before FROM has been typed, any table may be meant. Views are left out, as they open files.
    const filters = named.length > 0 ? named : [{ types: ['TABLE', 'LOCAL TEMPORARY'] }];
    const found = await Promise.all(
      filters.map((filter) => this.listTables({ ...filter, withColumns: true }, signal)),
    );
    return found.flat().flatMap(({ columns }) => columns.map(spelled));
  }
}

/** The word itself, and those that it may be the alias of. */
function meantBy(qualifier: string, words: readonly string[]): string[] {
  const kept = words.filter((word) => word !== 'as');
  return [qualifier, ...kept.filter((_, at) => kept[at + 1] === qualifier)];
}

function spelled(name: string): string {
  return RESERVED.has(name) ? `"${name}"` : quoteIdentifier(name);
}

/** Extends what is typed as far as all that match it agree. */
function completion(typed: string, cursor: number, candidates: readonly string[]): Completion {
  const choices = [...new Set(candidates)]
    .filter((it) => plain(it).startsWith(plain(typed)))
    .sort();
  let common = [...(choices[0] ?? '')];
  for (const choice of choices) {
    while (!choice.startsWith(common.join(''))) common = common.slice(0, -1);
  }
  const text = common.join('');
  const isLonger = choices.length === 1 || plain(text).length > plain(typed).length;
  return { start: cursor - typed.length, text: isLonger ? text : typed, choices };
}
