// Flight's session options are the settings of SET, and the two that drivers call catalog and schema.

import type { flight } from '../../../proto/generated/flight.js';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { DATABASE } from '../../catalog/objects.ts';
import { findSetting, SETTINGS, type Settings } from '../../session/settings.ts';

type Value = flight.SessionOptionValue.$Properties;

const INVALID_NAME = 1;
const INVALID_VALUE = 2;
const NOT_SETTABLE = 3;

/** Each option stands or falls alone. */
export function setOptions(settings: Settings, options: Readonly<Record<string, Value>>) {
  const errors = Object.entries(options).flatMap(([name, value]) => {
    const fault = setOption(settings, name, textOf(value));
    return fault === undefined ? [] : [[name, { value: fault }] as const];
  });
  return { errors: Object.fromEntries(errors) };
}

export function getOptions(settings: Settings, schema: string | undefined) {
  const texts = [
    ['catalog', DATABASE],
    ['schema', schema ?? ''],
    ...settings.names().map((name) => [name, settings.textOf(name)]),
  ];
  const options = texts.map(([name, stringValue]) => [name, { stringValue }]);
  return { sessionOptions: Object.fromEntries(options) };
}

/** Gives the fault, if any. No text resets the option. */
function setOption(settings: Settings, option: string, text: string | undefined) {
  if (option === 'catalog') return !text || text === DATABASE ? undefined : INVALID_VALUE;
  const name = { text: option === 'schema' ? SETTINGS.searchPath.name : option, offset: 0 };
  let blamed = INVALID_NAME;
  try {
    // The modes of a transaction are not the session's.
    if (findSetting(name).follows) return NOT_SETTABLE;
    blamed = INVALID_VALUE;
    if (text === undefined) settings.reset(name);
    else settings.set(name, { text, offset: 0 });
    return undefined;
  } catch (error) {
    if (error instanceof ShoalError) return blamed;
    throw error;
  }
}

function textOf(value: Value | null): string | undefined {
  const { stringValue, boolValue, int64Value, doubleValue, stringListValue } = value ?? {};
  if (stringListValue) return stringListValue.values?.join(', ');
  return (stringValue ?? boolValue ?? int64Value ?? doubleValue)?.toString();
}
