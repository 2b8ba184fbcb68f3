import { ShoalError } from '../../errors/shoal-error.ts';
import { unpackNested } from '../../types/nested-datums.ts';
import { VARCHAR } from '../../types/sql-type.ts';
import { decodeText, encodeText } from './utf8.ts';

/** A step finds a member by `key`, or an element by `index`: from 0, or back from -1. */
interface JsonStep {
  readonly key: Uint8Array | undefined;
  readonly index: number | undefined;
}

export type JsonSteps = readonly JsonStep[];

const NOWHERE: JsonStep = { key: undefined, index: undefined };
const STEP = /\.(?:"((?:[^"\\]|\\.)*)"|([^.["][^.[]*))|\[(?:#(?=-))?(-?\d+|\*)\]/y;

const keyStep = (key: string): JsonStep => ({ key: encodeText(key), index: undefined });

function keyOrIndexStep(text: string): JsonStep {
  return { key: encodeText(text), index: /^-?\d+$/.test(text) ? Number(text) : undefined };
}

export function jsonStepsOfIndex(index: number): JsonSteps {
  return [{ key: undefined, index }];
}

export function jsonStepsOfList(bytes: Uint8Array, start: number, end: number): JsonSteps {
  const texts = unpackNested(bytes.subarray(start, end), { kind: 'list', element: VARCHAR });
  return texts.map((text) => (typeof text === 'string' ? keyOrIndexStep(text) : NOWHERE));
}

/** A path such as `$.a[0]`, or else one key: `$ref` is a key. */
export function jsonStepsOfText(bytes: Uint8Array, start: number, end: number): JsonSteps {
  const text = decodeText(bytes, start, end);
  if (!/^\$($|[.[])/.test(text)) return [keyStep(text)];
  const steps: JsonStep[] = [];
  for (STEP.lastIndex = 1; STEP.lastIndex < text.length; ) {
    const [whole, quoted, bare, index] = STEP.exec(text) ?? [];
    if (!whole) {
      throw new ShoalError('invalidParameterValue', `invalid JSON path "${text}"`, {
        hint: 'A path is like $.name."two words"[0][-1].',
      });
    }
    if (index === '*' || bare?.startsWith('*')) {
      throw new ShoalError('featureNotSupported', 'a wildcard in a JSON path is not supported');
    }
    if (index) steps.push(...jsonStepsOfIndex(Number(index)));
    else steps.push(keyStep(bare ?? quoted.replace(/\\(.)/g, '$1')));
  }
  return steps;
}

/** The same, or a JSON Pointer such as `/a/0`. */
export function jsonStepsOfPointer(bytes: Uint8Array, start: number, end: number): JsonSteps {
  const [before, ...tokens] = decodeText(bytes, start, end).split('/');
  if (before !== '' || tokens.length === 0) return jsonStepsOfText(bytes, start, end);
  return tokens.map((token) => keyOrIndexStep(token.replaceAll('~1', '/').replaceAll('~0', '~')));
}
