// No message here quotes a value, or the name of an unknown option: either may be a misplaced key.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { CreateSecret, SecretOption } from '../sql/ast.ts';

/** What CREATE SECRET and ATTACH have in common. */
export type NamedOptions = Pick<CreateSecret, 'name' | 'options'>;

function invalid(message: string, offset: number, hint?: string): ShoalError {
  return new ShoalError('invalidParameterValue', message, { offset, hint });
}

/** The options of CREATE SECRET or ATTACH. */
export class SecretOptions<Option extends string> {
  private readonly given = new Map<Option, SecretOption>();

  constructor(
    private readonly statement: NamedOptions,
    known: readonly Option[],
    owner: string,
  ) {
    for (const option of statement.options) {
      const { text, offset } = option.name;
      const name = known.find((each) => each === text.toUpperCase());
      if (!name) {
        const hint = didYouMean(text.toUpperCase(), known) ?? `They are ${known.join(', ')}.`;
        throw invalid(`this is none of the options of ${owner}`, offset, hint);
      }
      if (this.given.has(name)) throw invalid(`${name} is given twice`, offset);
      if (option.values.length > 1 && name !== 'SCOPE')
        throw invalid(`${name} takes one value`, offset);
      this.given.set(name, option);
    }
  }

  offsetOf(name: Option): number {
    return (this.given.get(name) ?? this.statement).name.offset;
  }

  /** A bare word would have lost its capitals. */
  texts(name: Option): readonly string[] | undefined {
    const option = this.given.get(name);
    if (option?.quoted === false) throw this.fault(name, 'must be in single quotes');
    return option?.values;
  }

  /** Blanks around it come from pasting. */
  text(name: Option): string | undefined {
    return this.texts(name)?.[0].trim();
  }

  /** A name or a number, which needs no quotes. */
  word(name: Option): string | undefined {
    return this.given.get(name)?.values[0].trim();
  }

  flag(name: Option): boolean | undefined {
    const word = this.choice(name, 'true', 'false', '1', '0');
    return word === undefined ? undefined : word === 'true' || word === '1';
  }

  choice<Word extends string>(name: Option, ...words: Word[]): Word | undefined {
    const given = this.given.get(name)?.values[0].toLowerCase();
    const word = words.find((each) => each === given);
    if (given === undefined || word) return word;
    throw this.fault(name, `must be ${words.join(' or ')}`);
  }

  fault(name: Option, complaint: string): ShoalError {
    return invalid(`${name} ${complaint}`, this.offsetOf(name));
  }
}

/** TYPE alone, since it decides which other options there are. */
export function typeOption(statement: NamedOptions): SecretOptions<'TYPE'> {
  const options = statement.options.filter(({ name }) => name.text.toUpperCase() === 'TYPE');
  return new SecretOptions({ ...statement, options }, ['TYPE'], 'any statement');
}
