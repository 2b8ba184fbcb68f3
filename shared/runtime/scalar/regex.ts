import { createRequire } from 'node:module';
import { LRUCache } from 'lru-cache';
import type { Matcher, RE2JS } from 're2js';
import { ShoalError } from '../../errors/shoal-error.ts';
import type { NestedWriter } from '../../types/nested-writer.ts';
import { fromDuckDb, fromPostgres, type Translation } from './regex-syntax.ts';
import type { TextBuffer } from './text-buffer.ts';
import { countCharacters, skipForward } from './utf8.ts';

export type RegexDialect = 'postgres' | 'duckdb';

const MAX_PATTERN_LENGTH = 10_000;
/** Matching takes at most this many steps for each character. */
const MAX_INSTRUCTIONS = 20_000;
const BACKSLASH = 0x5c;
const AMPERSAND = 0x26;
const ZERO = 0x30;

const require = createRequire(import.meta.url);
/** For patterns that come from a column. Each may grow a large automaton, so few are kept. */
const compiled = new LRUCache<string, Regex>({ max: 32 });

export function compileRegex(dialect: RegexDialect, pattern: string, flags: string): Regex {
  if (pattern.length > MAX_PATTERN_LENGTH) throw tooLarge(`${MAX_PATTERN_LENGTH} characters`);
  const key = `${dialect} ${flags.length} ${flags}${pattern}`;
  const known = compiled.get(key);
  if (known) return known;
  const translate = dialect === 'postgres' ? fromPostgres : fromDuckDb;
  const regex = new Regex(compile(translate(pattern, flags.replaceAll('g', ''))), flags);
  compiled.set(key, regex);
  return regex;
}

function tooLarge(limit: string): ShoalError {
  return new ShoalError(
    'programLimitExceeded',
    `a regular expression exceeds the limit of ${limit}`,
  );
}

function compile({ source, longest }: Translation): RE2JS {
  const { RE2JS, RE2JSSyntaxException }: typeof import('re2js') = require('re2js');
  try {
    const program = RE2JS.compile(source, longest ? RE2JS.LONGEST_MATCH : 0);
    if (program.programSize() > MAX_INSTRUCTIONS) throw tooLarge(`${MAX_INSTRUCTIONS} states`);
    return program;
  } catch (error) {
    if (!(error instanceof RE2JSSyntaxException)) throw error;
    const message = `invalid regular expression: ${error.getDescription()}`;
    throw new ShoalError('invalidRegularExpression', message);
  }
}

function invalidParameter(name: string, value: number): ShoalError {
  return new ShoalError('invalidParameterValue', `invalid value for parameter "${name}": ${value}`);
}

function checkAtLeast(least: number, value: number, name: string): void {
  if (!(value >= least)) throw invalidParameter(name, value);
}

/**
 * A compiled pattern, which matches UTF-8 as it is. `from` is the character to start at and `nth`
 * the match wanted, both counted from 1. `find` leaves a match for the methods after it to read.
 */
export class Regex {
  private readonly program: RE2JS;
  private readonly matcher: Matcher;
  private readonly flags: string;
  private text: Uint8Array = new Uint8Array(0);

  constructor(program: RE2JS, flags: string) {
    this.program = program;
    this.matcher = program.matcher(this.text);
    this.flags = flags;
  }

  get isGlobal(): boolean {
    return this.flags.includes('g');
  }

  /** For a function that has no use for the flag `g`. */
  single(): this {
    if (!this.isGlobal) return this;
    throw new ShoalError('invalidParameterValue', 'only regexp_replace takes the option "g"');
  }

  occursIn(text: Uint8Array): boolean {
    return this.program.test(text);
  }

  matchesAll(text: Uint8Array): boolean {
    return this.program.testExact(text);
  }

  find(text: Uint8Array, from = 1, nth = 1): boolean {
    checkAtLeast(1, from, 'start');
    checkAtLeast(1, nth, 'n');
    this.text = text;
    if (from > 1 && from > countCharacters(text, 0, text.length) + 1) return false;
    let found = this.matcher
      .resetMatcherInput(text)
      .find(skipForward(text, 0, text.length, from - 1));
    for (let count = 1; found && count < nth; count++) found = this.matcher.find();
    return found;
  }

  /** The group that a call means. A pattern without groups is its own first; Redshift's `e` asks for that. */
  groupFor(written: number): number {
    checkAtLeast(0, written, 'subexpr');
    const group = written === 0 && this.flags.includes('e') ? 1 : written;
    return group === 1 ? Math.min(this.matcher.groupCount(), 1) : group;
  }

  checkGroup(group: number): number {
    if (group >= 0 && group <= this.matcher.groupCount()) return group;
    throw new ShoalError('invalidParameterValue', `the regular expression has no group ${group}`);
  }

  /** Whether the group took part in the match. */
  has(group: number): boolean {
    return group >= 0 && group <= this.matcher.groupCount() && this.matcher.start(group) >= 0;
  }

  appendGroup(out: TextBuffer, group: number): void {
    if (this.has(group)) out.append(this.text, this.matcher.start(group), this.matcher.end(group));
  }

  count(text: Uint8Array, from: number): number {
    let count = 0;
    for (let found = this.find(text, from); found; found = this.matcher.find()) count++;
    return count;
  }

  /** The number of the group's first character or, if `side` is 1, of the one after it; or 0. */
  position(text: Uint8Array, from: number, nth: number, side: number, written: number): number {
    if (side !== 0 && side !== 1) throw invalidParameter('endoption', side);
    const group = this.groupFor(written);
    if (!this.find(text, from, nth) || !this.has(group)) return 0;
    const offset = side === 0 ? this.matcher.start(group) : this.matcher.end(group);
    return countCharacters(text, 0, offset) + 1;
  }

  /** An `nth` of 0 replaces every match. */
  appendReplaced(
    out: TextBuffer,
    text: Uint8Array,
    fresh: Uint8Array,
    from: number,
    nth: number,
  ): void {
    checkAtLeast(0, nth, 'n');
    let kept = 0;
    for (
      let found = this.find(text, from, nth || 1);
      found;
      found = nth === 0 && this.matcher.find()
    ) {
      out.append(text, kept, this.matcher.start());
      this.appendReplacement(out, fresh);
      kept = this.matcher.end();
    }
    out.append(text, kept, text.length);
  }

  private appendReplacement(out: TextBuffer, fresh: Uint8Array): void {
    for (let at = 0; at < fresh.length; at++) {
      const next = fresh[at] === BACKSLASH && at + 1 < fresh.length ? fresh[at + 1] : 0;
      if (next === AMPERSAND || (next > ZERO && next <= ZERO + 9)) {
        this.appendGroup(out, next === AMPERSAND ? 0 : next - ZERO);
        at++;
      } else out.appendByte(fresh[next === BACKSLASH ? ++at : at]);
    }
  }

  /** Every group of the match or, if there are none, all of it. */
  writeGroups(out: NestedWriter): void {
    const count = this.matcher.groupCount();
    for (let group = Math.min(count, 1); group <= count; group++) this.writeGroup(out, group);
  }

  /** One group of every match. */
  writeMatches(out: NestedWriter, text: Uint8Array, group: number): void {
    for (let found = this.find(text); found; found = this.matcher.find())
      this.writeGroup(out, group);
  }

  /** An empty match does not split at either end of the text, nor right after another match. */
  writePieces(out: NestedWriter, text: Uint8Array): void {
    let kept = 0;
    for (let found = this.find(text); found; found = this.matcher.find()) {
      if (this.matcher.start() === text.length || this.matcher.end() === kept) continue;
      out.writeBytes(text, kept, this.matcher.start());
      kept = this.matcher.end();
    }
    out.writeBytes(text, kept, text.length);
  }

  private writeGroup(out: NestedWriter, group: number): void {
    if (this.has(group))
      out.writeBytes(this.text, this.matcher.start(group), this.matcher.end(group));
    else out.writeNull();
  }
}
