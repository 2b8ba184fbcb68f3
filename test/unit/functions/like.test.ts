import fc from 'fast-check';
import { expect, test } from 'vitest';
import { LikePattern, matchesLike } from '../../../shared/runtime/scalar/like.ts';

/** With other bytes on both sides, as text has in a vector. */
function embedded(text) {
  const bytes = new TextEncoder().encode(`ab${text}ab`);
  return [bytes, 2, bytes.length - 2];
}

function bothMatchers(text, pattern) {
  return [
    new LikePattern(...embedded(pattern)).matches(...embedded(text)),
    matchesLike(...embedded(text), ...embedded(pattern)),
  ];
}

const AS_REGEX = new Map([
  ['%', '.*'],
  ['_', '.'],
  ['\\%', '%'],
  ['\\\\', '\\\\'],
]);

test.each([
  ['text and %', ['a', 'b', 'ab', 'aab', '%', '%'], 'aab'],
  ['every symbol', ['a', '\u{1F600}', '%', '%', '_', '\\%', '\\\\'], 'aa\u{1F600}%\\\n'],
])('both matchers agree with a regular expression on patterns of %s', (_, symbols, letters) => {
  const patterns = fc.array(fc.constantFrom(...symbols), { maxLength: 6 });
  const texts = fc.string({ unit: fc.constantFrom(...letters), maxLength: 12 });
  const agree = fc.property(patterns, texts, (pattern, text) => {
    const regex = new RegExp(
      `^${pattern.map((each) => AS_REGEX.get(each) ?? each).join('')}$`,
      'su',
    );
    return bothMatchers(text, pattern.join('')).every((result) => result === regex.test(text));
  });
  fc.assert(agree, { seed: 13, numRuns: 5000 });
});

test('a needle longer than the longest shift is found at any offset', () => {
  const needle = Array.from({ length: 150 }, (_, index) => index).join('');
  for (let offset = 0; offset < 400; offset++) {
    expect(bothMatchers(`${'7'.repeat(offset)}${needle}!`, `%${needle}%`)).toEqual([true, true]);
  }
});

test('many wildcards do not take exponential time', () => {
  expect(bothMatchers('a'.repeat(5000), `${'%a_'.repeat(200)}%b`)).toEqual([false, false]);
});
