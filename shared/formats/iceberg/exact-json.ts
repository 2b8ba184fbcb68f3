// `JSON.parse` would round snapshot ids, so whole numbers past 2^53 are bigints here.

import { createRequire } from 'node:module';
import { Part } from './document.ts';

const require = createRequire(import.meta.url);
const lossless = (): typeof import('lossless-json') => require('lossless-json');

function parseNumber(text: string): number | bigint {
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
}

export function parseJson(text: string): Part {
  return new Part(lossless().parse(text, null, parseNumber));
}

export function stringifyJson(value: object): string {
  return lossless().stringify(value) ?? '';
}
