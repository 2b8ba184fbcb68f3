// The templates of to_char and to_number, such as 'FM9,990.00'.

import { quoted } from '../../errors/data-errors.ts';
import { ShoalError } from '../../errors/shoal-error.ts';

/** A pattern in upper case, or else `text` to copy. Ordinals and Roman numerals follow `text`'s case. */
export interface TemplatePart {
  readonly pattern?: string;
  readonly text: string;
}

export interface NumberTemplate {
  readonly parts: readonly TemplatePart[];
  readonly patterns: ReadonlySet<string | undefined>;
  /** The places for digits before and after the point. Those after `V` are whole. */
  readonly whole: number;
  readonly fraction: number;
  /** How many places follow `V`: the value is multiplied by ten for each. */
  readonly shift: number;
  /** The first whole place that is written `0`, and the last place of all that is; or -1. */
  readonly firstZero: number;
  readonly lastZero: number;
  /** Whether `S` stands before the last whole digit, and so puts the sign in front. */
  readonly signLeads: boolean;
}

const MAX_TEMPLATE_LENGTH = 1000;
const PART =
  /"((?:\\.|[^"])*)"?|\\(")|(EEEE|FM|MI|PL|PR|RN|SG|TH|eeee|fm|mi|pl|pr|rn|sg|th|[09.,BCDGLSVbcdglsv])|./gsu;
const SYNONYMS: Readonly<Record<string, string>> = { D: '.', G: ',' };

/** Patterns that must not follow one another, however far apart. */
const CLASHES: readonly (readonly [RegExp, string])[] = [
  [/\..*\./, 'two decimal points'],
  [/\..*V|V.*\./, 'both V and a decimal point'],
  [/PR.*[09]/, 'a digit after PR'],
  [/\b(S|PR)\b.*\b(S|PR|MI|PL|SG)\b|\b(MI|PL|SG)\b.*\b(S|PR)\b/, 'two kinds of sign'],
  [/EEEE .|\b(FM|S|PR|MI|PL|SG|RN|V|B)\b.*EEEE/, 'more than digits and a point with EEEE'],
];

export function isDigitPlace({ pattern }: TemplatePart): boolean {
  return pattern === '9' || pattern === '0';
}

export function parseNumberTemplate(template: string): NumberTemplate {
  if (template.length > MAX_TEMPLATE_LENGTH) {
    const message = `a number's format exceeds the limit of ${MAX_TEMPLATE_LENGTH} characters`;
    throw new ShoalError('programLimitExceeded', message);
  }
  const parts = Array.from(
    template.matchAll(PART),
    ([text, inQuotes, quote, written]): TemplatePart => {
      if (!written) return { text: inQuotes?.replace(/\\(.)/gs, '$1') ?? quote ?? text };
      const pattern = written.toUpperCase();
      return { pattern: SYNONYMS[pattern] ?? pattern, text };
    },
  );
  const patterns = parts.flatMap(({ pattern }) => pattern ?? []);
  const clash = CLASHES.find(([order]) => order.test(patterns.join(' ')));
  if (clash) throw new ShoalError('syntaxError', `the format ${quoted(template)} has ${clash[1]}`);

  const places = parts.filter(isDigitPlace).map(({ pattern }) => pattern);
  const placesAfter = (mark: string) => {
    const at = parts.findIndex(({ pattern }) => pattern === mark);
    return at < 0 ? 0 : parts.slice(at).filter(isDigitPlace).length;
  };
  const fraction = placesAfter('.');
  const whole = places.length - fraction;
  return {
    parts,
    patterns: new Set(patterns),
    whole,
    fraction,
    shift: placesAfter('V'),
    firstZero: places.slice(0, whole).indexOf('0'),
    lastZero: places.lastIndexOf('0'),
    signLeads: placesAfter('S') > fraction,
  };
}
