const ALPHABETS = ['0123456789', 'ABCDEFGHIJKLMNOPQRSTUVWXYZ', 'abcdefghijklmnopqrstuvwxyz'];

/**
 * How many prefixes of that length lie between the least and the greatest text, if each place holds
 * what it holds in both: a digit, a letter of one case, or one fixed sign. Otherwise undefined.
 */
export function prefixCount([least, greatest]: readonly [string, string], length: number) {
  if (length > Math.min(least.length, greatest.length)) return undefined;
  let distance = 0;
  for (let at = 0; at < length; at++) {
    const [low, high] = [least[at], greatest[at]];
    const alphabet = ALPHABETS.find((letters) => letters.includes(low)) ?? low;
    if (!alphabet.includes(high)) return undefined;
    distance = distance * alphabet.length + alphabet.indexOf(high) - alphabet.indexOf(low);
  }
  return Math.max(distance, 0) + 1;
}
