import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { matchName } from '../bind/names.ts';

/** The one of a source's names that is meant. Unlike ours, two of them may differ in case alone. */
export function spelling(names: readonly string[], name: string): string | undefined {
  const [match, other] = matchName(names, name, (each) => each);
  if (other === undefined) return match;
  const hint = `Write "${match}" or "${other}", with the quotes.`;
  throw new ShoalError('ambiguousAlias', `the name "${name}" is ambiguous`, { hint });
}
