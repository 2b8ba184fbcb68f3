// No message here quotes a value: it may be a misplaced key.

import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import type { Name } from '../../sql/ast.ts';
import type { CopyOption, CopyStatement } from '../../sql/ast-copy.ts';
import { syntaxError, unsupported } from '../../sql/errors.ts';

/** Other names of the same options. */
const ALIASES = new Map([
  ['delim', 'delimiter'],
  ['sep', 'delimiter'],
  ['nullstr', 'null'],
  ['date_format', 'dateformat'],
  ['timestampformat', 'timeformat'],
  ['timestamp_format', 'timeformat'],
  ['codec', 'compression'],
  ['file_extension', 'extension'],
  ['file_size_bytes', 'maxfilesize'],
  ['write_partition_columns', 'include'],
  ['overwrite_or_ignore', 'allowoverwrite'],
  ['overwrite', 'cleanpath'],
  ['per_thread_output', 'parallel'],
  ['null_padding', 'fillrecord'],
  ['skip', 'ignoreheader'],
]);

const TRUE_WORDS = ['true', 'on', '1'];
const FALSE_WORDS = ['false', 'off', '0'];

/** The options of a COPY or an UNLOAD. One that nothing has asked for is refused in the end. */
export class CopyOptions {
  private readonly given = new Map<string, CopyOption>();
  private readonly asked = new Set<string>();

  constructor(readonly statement: CopyStatement) {
    for (const option of statement.options) {
      const { text, offset } = option.name;
      const name = ALIASES.get(text) ?? text;
      if (this.given.has(name)) throw syntaxError(`${text.toUpperCase()} is given twice`, offset);
      this.given.set(name, option);
    }
  }

  /** It does not count as asking. */
  has(name: string): boolean {
    return this.given.has(name);
  }

  take(name: string): CopyOption | undefined {
    this.asked.add(name);
    return this.given.get(name);
  }

  /** Accepts options that have no effect. */
  ignore(...names: string[]): void {
    for (const name of names) this.asked.add(name);
  }

  flag(name: string): boolean | undefined {
    const option = this.take(name);
    if (!option) return undefined;
    const word = option.columns ? '' : (option.value?.toLowerCase() ?? 'true');
    if (TRUE_WORDS.includes(word) || FALSE_WORDS.includes(word)) return TRUE_WORDS.includes(word);
    throw this.fault(name, 'takes ON, OFF, TRUE, FALSE or no value');
  }

  text(name: string): string | undefined {
    const option = this.take(name);
    if (option && option.value === undefined) throw this.fault(name, 'needs a value');
    return option?.value;
  }

  count(name: string, most: number): number | undefined {
    const text = this.text(name);
    if (text === undefined) return undefined;
    if (/^\d+$/.test(text) && Number(text) <= most) return Number(text);
    throw this.fault(name, `must be a whole number from 0 to ${most}`);
  }

  choice<Word extends string>(name: string, ...words: Word[]): Word | undefined {
    const text = this.text(name)?.toLowerCase();
    const word = words.find((each) => each === text);
    if (text === undefined || word) return word;
    throw this.fault(name, `must be one of ${words.join(', ')}`);
  }

  columns(name: string): readonly Name[] {
    const option = this.take(name);
    if (option && !option.columns) throw this.fault(name, 'needs columns in parentheses');
    return option?.columns ?? [];
  }

  /** The one of these flags that is given. */
  oneOf<Word extends string>(...names: Word[]): Word | undefined {
    const [first, second] = names.filter((name) => this.take(name));
    if (second) throw this.fault(second, `cannot be combined with ${first.toUpperCase()}`);
    return first;
  }

  fault(name: string, complaint: string, hint?: string): ShoalError {
    const { text, offset } = this.given.get(name)?.name ?? { ...this.statement.path, text: name };
    const message = `${text.toUpperCase()} ${complaint}`;
    return new ShoalError('invalidParameterValue', message, { offset, hint });
  }

  /** `what` is the statement with its format. */
  refuseOthers(what: string): void {
    for (const [name, option] of this.given) {
      if (this.asked.has(name)) continue;
      const known = [...this.asked].map((each) => each.toUpperCase());
      const word = option.name.text.toUpperCase();
      throw unsupported(
        `the option ${word} of ${what}`,
        option.name.offset,
        didYouMean(word, known),
      );
    }
  }
}
