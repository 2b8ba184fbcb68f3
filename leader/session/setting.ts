// What a setting is, and the kinds that several settings share.

import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Name } from '../sql/ast.ts';

export interface Setting<Value> {
  readonly name: string;
  readonly description: string;
  readonly initial: Value;
  /** For a mode of the transaction: the setting whose value it has until it is set. */
  readonly follows?: Setting<Value>;
  /** Throws if the text is no value of this setting. */
  parse(text: Name): Value;
  format(value: Value): string;
}

export function invalidSetting(name: string, wanted: string, { text, offset }: Name): ShoalError {
  const message = `${name} must be ${wanted}, not "${text}"`;
  return new ShoalError('invalidParameterValue', message, { offset });
}

export function toggle(name: string, description: string): Setting<boolean> {
  const parse = (value: Name) => {
    if (/^(true|on|yes|t|y|1)$/i.test(value.text)) return true;
    if (/^(false|off|no|f|n|0)$/i.test(value.text)) return false;
    throw invalidSetting(name, 'true or false', value);
  };
  return { name, description, initial: true, parse, format: String };
}

export function count(
  name: string,
  description: string,
  initial: number,
  least: number,
  most = Infinity,
): Setting<number> {
  const parse = (value: Name) => {
    const number = Number(value.text);
    if (/^[-+]?\d{1,15}$/.test(value.text) && number >= least && number <= most) return number;
    const range = most === Infinity ? `, ${least} or more` : ` from ${least} to ${most}`;
    throw invalidSetting(name, `a whole number${range}`, value);
  };
  return { name, description, initial, parse, format: String };
}
