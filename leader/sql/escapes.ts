import { isUtf8 } from 'node:buffer';
import { ShoalError } from '../../shared/errors/shoal-error.ts';

const CONTROLS = new Map([
  ['b', '\b'],
  ['f', '\f'],
  ['n', '\n'],
  ['r', '\r'],
  ['t', '\t'],
]);

// Adjacent byte escapes are taken together, since one character may need several.
const ESCAPE = /''|((?:\\x\p{AHex}{1,2}|\\[0-7]{1,3})+)|\\(u\p{AHex}{4}|U\p{AHex}{8})|\\(.)/gsu;

/** The value of what stands between the quotes of an E'' string. */
export function decodeEscapes(body: string, offset: number): string {
  const invalid = (what: string) =>
    new ShoalError('invalidEscapeSequence', `invalid ${what} in string`, { offset });

  const text = body.replace(ESCAPE, (_, bytes?: string, unicode?: string, other = "'") => {
    if (bytes) {
      const buffer = Buffer.from(bytes.split('\\').slice(1).map(byteOf));
      if (!isUtf8(buffer)) throw invalid('UTF-8');
      return buffer.toString();
    }
    if (unicode) {
      const codePoint = Number.parseInt(unicode.slice(1), 16);
      if (codePoint > 0x10ffff) throw invalid('Unicode escape');
      return String.fromCodePoint(codePoint);
    }
    if (other === 'u' || other === 'U') throw invalid('Unicode escape');
    return CONTROLS.get(other) ?? other;
  });
  if (!text.isWellFormed()) throw invalid('Unicode surrogate pair');
  return text;
}

function byteOf(digits: string): number {
  return digits[0] === 'x' ? Number.parseInt(digits.slice(1), 16) : Number.parseInt(digits, 8);
}
