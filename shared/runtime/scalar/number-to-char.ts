import { rescale } from '../../types/decimal.ts';
import { isDigitPlace, type NumberTemplate, type TemplatePart } from './number-template.ts';

/** A number rounded for its template. `whole` has no leading zeros, but is '0' for zero. */
interface Digits {
  readonly negative: boolean;
  readonly whole: string;
  readonly fraction: string;
}

const ROMAN_WIDTH = 15;
const MAX_ROMAN = 3999;
const ROMAN_LETTERS = ['IVX', 'XLC', 'CDM', 'M'];
/** Each digit, in the letters for one, five and ten. */
const ROMAN_DIGITS = ['', '0', '00', '000', '01', '1', '10', '100', '1000', '02'];
/** JavaScript rounds to no more places. */
const MAX_FLOAT_PLACES = 100;

function digitsOf(unscaled: bigint, scale: number, negative = unscaled < 0n): Digits {
  const text = String(unscaled < 0n ? -unscaled : unscaled).padStart(scale + 1, '0');
  const point = text.length - scale;
  return { negative, whole: text.slice(0, point), fraction: text.slice(point) };
}

export function exactToChar(template: NumberTemplate, unscaled: bigint, scale: number): string {
  const { fraction, shift, patterns } = template;
  if (patterns.has('RN')) return roman(template, Number(rescale(unscaled, -scale)));
  if (patterns.has('EEEE')) {
    const length = digitsOf(unscaled, 0).whole.length;
    const { whole, fraction: rest } = digitsOf(rescale(unscaled, fraction + 1 - length), fraction);
    return scientific(
      unscaled < 0n,
      rest ? `${whole}.${rest}` : whole,
      unscaled === 0n ? 0 : length - 1 - scale,
    );
  }
  return layOut(template, digitsOf(rescale(unscaled, fraction + shift - scale), fraction));
}

/** A float shows no more than `significant` digits, unless they are whole. */
export function floatToChar(template: NumberTemplate, value: number, significant: number): string {
  const { whole, fraction, shift, patterns } = template;
  const negative = value < 0 || Object.is(value, -0);
  if (patterns.has('RN'))
    return roman(
      template,
      Number.isFinite(value) ? Math.sign(value) * Number(roundedFloat(Math.abs(value), 0)) : 0,
    );
  if (patterns.has('EEEE')) {
    if (!Number.isFinite(value)) return ` ${'#'.repeat(whole)}.${'#'.repeat(fraction + 4)}`;
    const [mantissa, exponent] = exponential(Math.abs(value), fraction).split('e');
    return scientific(negative, mantissa, Number(exponent));
  }
  const size = Math.abs(value) * 10 ** shift;
  if (!Number.isFinite(size)) {
    const word = String(size);
    const unknown = '#'.repeat(word.length > whole ? fraction : 0);
    return layOut(template, { negative, whole: word, fraction: unknown });
  }
  const places = Math.max(
    Math.min(fraction, significant - String(roundedFloat(size, 0)).length),
    0,
  );
  return layOut(template, digitsOf(roundedFloat(size, places), places, negative));
}

/** The unscaled digits of a float that is not negative. An exact half goes to even. */
function roundedFloat(size: number, places: number): bigint {
  if (Number.isInteger(size)) return rescale(BigInt(size), places);
  const above = BigInt(size.toFixed(places).replace('.', ''));
  const isHalf = (size * 2 ** (places + 1)) % 2 === 1;
  return isHalf ? above - (above % 2n) : above;
}

/** `toExponential`, but an exact half goes to even. */
function exponential(size: number, places: number): string {
  const [digits, exponent] = size.toExponential(MAX_FLOAT_PLACES).split('e');
  const kept = digits.slice(0, places === 0 ? 1 : places + 2);
  const isEvenHalf = /[02468]$/.test(kept) && /^\.?50*$/.test(digits.slice(kept.length));
  return isEvenHalf
    ? `${kept}e${exponent}`
    : size.toExponential(Math.min(places, MAX_FLOAT_PLACES));
}

function scientific(negative: boolean, mantissa: string, exponent: number): string {
  const power = String(Math.abs(exponent)).padStart(2, '0');
  return `${negative ? '-' : ' '}${mantissa}e${exponent < 0 ? '-' : '+'}${power}`;
}

function roman({ parts, patterns }: NumberTemplate, value: number): string {
  const spell = (digit: string, place: number) =>
    ROMAN_DIGITS[Number(digit)].replace(/./g, (letter) => ROMAN_LETTERS[place][Number(letter)]);
  const numeral =
    value < 1 || value > MAX_ROMAN
      ? '#'.repeat(ROMAN_WIDTH)
      : [...String(value)].reverse().map(spell).reverse().join('');
  const padded = patterns.has('FM') ? numeral : numeral.padStart(ROMAN_WIDTH);
  const show = ({ pattern, text }: TemplatePart) => {
    if (pattern !== 'RN') return pattern ? '' : text;
    return text === 'rn' ? padded.toLowerCase() : padded;
  };
  return parts.map(show).join('');
}

function ordinalSuffix(whole: string): string {
  return whole.at(-2) === '1' ? 'th' : (['th', 'st', 'nd', 'rd'][Number(whole.at(-1))] ?? 'th');
}

/** What the point and each digit's place show, in order. Blank whole places are spaces. */
function cellsOf(template: NumberTemplate, digits: Digits): string[] {
  const { firstZero, lastZero, patterns } = template;
  const overflows = digits.whole.length > template.whole;
  let whole = overflows ? '#'.repeat(template.whole) : digits.whole;
  let fraction = overflows ? '#'.repeat(digits.fraction.length) : digits.fraction;
  if (patterns.has('FM')) {
    const kept = Math.min(Math.max(lastZero + 1 - template.whole, 0), fraction.length);
    fraction = fraction.replace(/0+$/, '').padEnd(kept, '0');
  }
  if (firstZero >= 0) whole = whole.padStart(template.whole - firstZero, '0');
  else if (whole === '0' && fraction !== '') whole = '';
  const point = patterns.has('.') && (overflows || digits.fraction !== '') ? '.' : '';
  return [...whole.padStart(template.whole), point, ...fraction];
}

/** The signs that go right before the first digit and right after the last. */
function signsOf(
  { patterns, signLeads }: NumberTemplate,
  negative: boolean,
  blank: string,
): [string, string] {
  const sign = negative ? '-' : '+';
  if (patterns.has('S')) return signLeads ? [sign, ''] : ['', sign];
  if (patterns.has('PR')) return negative ? ['<', '>'] : [blank, blank];
  if (patterns.has('MI') || patterns.has('SG')) return ['', ''];
  return [negative ? '-' : blank, ''];
}

function layOut(template: NumberTemplate, digits: Digits): string {
  const { parts, patterns } = template;
  const { negative } = digits;
  const blank = patterns.has('FM') ? '' : ' ';
  const cells = cellsOf(template, digits);
  const [before, after] = signsOf(template, negative, blank);
  const first = cells.findIndex((cell) => cell !== ' ');
  const last = cells.findLastIndex((cell) => cell !== '');
  let next = 0;

  const show = (part: TemplatePart): string => {
    if (isDigitPlace(part) || part.pattern === '.') {
      const at = next++;
      const cell = cells[at] === ' ' ? blank : (cells[at] ?? '');
      return (at === first ? before : '') + cell + (at === last ? after : '');
    }
    switch (part.pattern) {
      case undefined:
        return part.text;
      case ',':
        return next > first && /[^.]/.test(cells[next - 1] || '.') ? ',' : blank;
      case 'L':
        return ' ';
      case 'MI':
        return negative ? '-' : blank;
      case 'PL':
        return negative ? blank : '+';
      case 'SG':
        return negative ? '-' : '+';
      case 'TH': {
        if (negative || patterns.has('.') || cells[0] === '#') return '';
        const suffix = ordinalSuffix(digits.whole);
        return part.text === 'TH' ? suffix.toUpperCase() : suffix;
      }
      default:
        return '';
    }
  };
  return parts.map(show).join('');
}
