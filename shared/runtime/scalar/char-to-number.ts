import { invalidText } from '../../errors/data-errors.ts';
import { parseDecimal } from '../../types/parse-number.ts';
import { decimal, MAX_DECIMAL_PRECISION } from '../../types/sql-type.ts';
import type { NumberTemplate } from './number-template.ts';

const DIGIT = /\d/;
const SIGN = /[+-]/;
const PART_OF_NUMBER = /[\d.,+-]/;

/** Each part of the template takes its turn at the text, and passes over what it cannot use. */
class NumberReader {
  private readonly template: NumberTemplate;
  private readonly characters: readonly string[];
  private at = 0;
  sign = '';
  numeral = '';

  constructor(template: NumberTemplate, text: string) {
    this.template = template;
    this.characters = [...text];
    for (const { pattern, text } of template.parts) {
      if (pattern === undefined) this.at += [...text].length;
      else this.read(pattern);
    }
  }

  private get next(): string {
    return this.characters[this.at] ?? '';
  }

  private read(pattern: string): void {
    const { patterns } = this.template;
    switch (pattern) {
      case '9':
      case '0':
      case '.':
        this.readPlace(pattern !== '.');
        break;
      case ',':
        if (this.next === ',' && !patterns.has('FM')) this.at++;
        break;
      case 'L':
        this.skipWords(1);
        break;
      case 'TH':
        if (!patterns.has('.') && this.sign !== '-') this.skipWords(2);
        break;
      case 'MI':
        this.readSign(/-/);
        break;
      case 'PL':
        this.readSign(/\+/);
        break;
      case 'SG':
        this.readSign(SIGN);
        break;
    }
  }

  private skipWords(count: number): void {
    for (let left = count; left > 0 && !PART_OF_NUMBER.test(this.next); left--) this.at++;
  }

  private readSign(sign: RegExp): void {
    if (sign.test(this.next)) this.sign = this.characters[this.at++];
    else this.skipWords(1);
  }

  private readPlace(isDigit: boolean): void {
    const { patterns, fraction } = this.template;
    if (this.next === ' ') this.at++;
    if (isDigit && this.sign === '' && !DIGIT.test(this.numeral)) {
      const isSign = SIGN.test(this.next) || (this.next === '<' && patterns.has('PR'));
      if (isSign) this.sign = this.characters[this.at++] === '+' ? '+' : '-';
    }
    const character = this.next;
    const point = this.numeral.indexOf('.');
    const isRead = DIGIT.test(character)
      ? point < 0 || this.numeral.length - point <= fraction
      : character === '.' && point < 0 && patterns.has('.');
    if (isRead) this.numeral += character;
    this.at++;
    if (this.sign !== '' || !DIGIT.test(this.numeral)) return;
    // A sign may trail the digits, however few there are.
    if (patterns.has('S')) {
      if (isRead && SIGN.test(this.next)) this.sign = this.characters[this.at++];
    } else if (SIGN.test(character) && ['MI', 'PL', 'SG'].some((each) => patterns.has(each))) {
      this.sign = character;
    }
  }
}

/** The unscaled digits of a decimal with the template's places. */
export function charToNumber(template: NumberTemplate, text: string): bigint {
  const { sign, numeral } = new NumberReader(template, text);
  if (!DIGIT.test(numeral)) throw invalidText(text, 'DECIMAL');
  const { whole, fraction } = template;
  return parseDecimal(
    sign + numeral,
    decimal(Math.min(whole + fraction, MAX_DECIMAL_PRECISION), fraction),
  );
}
