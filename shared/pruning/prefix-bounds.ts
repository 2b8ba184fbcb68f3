// A value above all that start with a prefix, if there is one: the upper bound of a shortened value.

const LAST_CODE_POINT = 0x10ffff;
const SURROGATES = { first: 0xd800, after: 0xe000 };

export function textAfter(prefix: string): string | undefined {
  const codes = Array.from(prefix, (character) => character.codePointAt(0) ?? 0);
  const last = codes.findLastIndex((code) => code < LAST_CODE_POINT);
  if (last < 0) return undefined;
  const next = codes[last] + 1 === SURROGATES.first ? SURROGATES.after : codes[last] + 1;
  return String.fromCodePoint(...codes.slice(0, last), next);
}

export function bytesAfter(prefix: Uint8Array): Uint8Array | undefined {
  const last = prefix.findLastIndex((byte) => byte < 0xff);
  return last < 0 ? undefined : Uint8Array.of(...prefix.subarray(0, last), prefix[last] + 1);
}
