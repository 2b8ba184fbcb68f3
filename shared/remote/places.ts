/** Those of a time here. A column that keeps fewer would round what is written to it. */
export const MICROSECOND_PLACES = 6;

const NUMERAL = /(?=\.?\d)(\d*)\.?(\d*)(?:e([+-]?\d+))?/gi;

/** The most digits after the point that a number in the text needs: 1 for 0.50, and -2 for 700. */
export function placesOf(text: string): number {
  let most = Number.NEGATIVE_INFINITY;
  for (const [, whole, fraction, exponent = 0] of text.matchAll(NUMERAL)) {
    const digits = whole + fraction;
    let needed = digits.length;
    while (digits[needed - 1] === '0') needed--;
    if (needed > 0) most = Math.max(most, needed - whole.length - Number(exponent));
  }
  return most;
}
