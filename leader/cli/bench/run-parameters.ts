import { basename } from 'node:path';
import { messageOf } from '../../../shared/errors/message-of.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BIGINT, BOOLEAN, DOUBLE, decimal, INTEGER } from '../../../shared/types/sql-type.ts';
import type { Parameter } from '../../session/session.ts';

/** The lists of parameters that one file's runs take in turn. Never empty. */
export type ParameterLists = readonly (readonly Parameter[])[];

export const NO_PARAMETERS: ParameterLists = [[]];

/** Reads a `--params` file: lists for all files, or an object of them by file name. */
export function parameterListsOf(json: string, files: readonly string[]): ParameterLists[] {
  const document = parseJson(json);
  if (typeof document !== 'object' || document === null || Array.isArray(document)) {
    return files.map(() => listsOf(document));
  }
  const byName = new Map(Object.entries(document));
  const namesOf = (file: string) => [file, basename(file), basename(file, '.sql')];
  const matches = files.map((file) => namesOf(file).find((name) => byName.has(name)));
  if (matches.every((name) => name === undefined)) {
    throw invalid('none of its keys names a file that is being timed');
  }
  return matches.map((name) => (name === undefined ? NO_PARAMETERS : listsOf(byName.get(name))));
}

function parseJson(json: string): unknown {
  try {
    return JSON.parse(json);
  } catch (error) {
    throw invalid(messageOf(error));
  }
}

function listsOf(value: unknown): ParameterLists {
  if (Array.isArray(value) && value.length > 0 && value.every(Array.isArray)) {
    return value.map((list) => list.map(parameterOf));
  }
  throw invalid('expected a list of parameter lists, such as [[1, "a"], [2, "b"]]');
}

/** A value gets the type that it would have as a literal. */
function parameterOf(value: unknown): Parameter {
  if (value === null || typeof value === 'string') return { value };
  if (typeof value === 'boolean') return { value: BigInt(value), type: BOOLEAN };
  if (typeof value !== 'number') throw invalid(`${JSON.stringify(value)} is not a single value`);
  if (Number.isSafeInteger(value)) {
    return { value: BigInt(value), type: value === (value | 0) ? INTEGER : BIGINT };
  }
  if (Number.isInteger(value)) {
    throw invalid(`a number near ${value} is too large to read exactly; write it as a string`);
  }
  const [, whole, fraction] = /^(-?\d+)\.(\d+)$/.exec(String(value)) ?? [];
  if (fraction === undefined) return { value, type: DOUBLE };
  const precision = whole.replace('-', '').length + fraction.length;
  return { value: BigInt(whole + fraction), type: decimal(precision, fraction.length) };
}

function invalid(message: string): ShoalError {
  return new ShoalError('invalidParameterValue', message);
}
