// PostgreSQL's regular expressions and SIMILAR TO patterns, said in RE2's syntax.

import { ShoalError } from '../../errors/shoal-error.ts';

export interface Translation {
  readonly source: string;
  /** Whether the longest match wins, as in POSIX, rather than the first alternative that matches. */
  readonly longest: boolean;
}

/** An escape, a bracket expression, the opening of a special group, a lazy quantifier or a character. */
const TOKEN =
  /\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|[pPx]\{[^{}]*\}|.)|\[\^?\]?(?:\[:\^?\w+:\]|\\.|[^\]\\])*\]|\(\?(?:<?[=!])?|[*+?}]\?|./gsu;
const BRACKET_ITEM = /\[:\w+:\]|\\(?:u[\da-fA-F]{4}|U[\da-fA-F]{8}|.)/gsu;
/** Only beside a letter is the start or end of a word the same as its edge, which RE2 has. */
const BEGINS_WORD = /^(?:\w|\\[wd]|\((?:\?:)?\w+(?:\|\w+)*\))(?![*?]|\{0)/;
const ENDS_WORD = /(?:(?<!\\)\w|\\[wd]|\((?:\?:)?\w+(?:\|\w+)*\))\+?$/;

const ALPHANUMERIC = '\\p{L}\\p{Nd}';
/** What may stand between brackets for each class. RE2's own know only ASCII. */
const CLASSES: Readonly<Record<string, string>> = {
  '\\w': `${ALPHANUMERIC}_`,
  '\\W': ['M', 'Nl', 'No', 'Pd', 'Ps', 'Pe', 'Pi', 'Pf', 'Po', 'S', 'Z', 'C']
    .map((category) => `\\p{${category}}`)
    .join(''),
  '\\s': '[:space:]',
  '\\S': '[:^space:]',
  '[:alpha:]': '\\p{L}',
  '[:alnum:]': ALPHANUMERIC,
  '[:word:]': `${ALPHANUMERIC}_`,
  '[:upper:]': '\\p{Lu}',
  '[:lower:]': '\\p{Ll}',
  '\\b': '\\x08',
  '\\B': '\\\\',
  '\\e': '\\x1b',
};
const ANCHORS: Readonly<Record<string, string>> = { '\\y': '\\b', '\\Y': '\\B', '\\Z': '\\z' };

function refuse(feature: string, hint: string): never {
  const message = `${feature} in a regular expression is not supported`;
  throw new ShoalError('featureNotSupported', message, { hint });
}

function checkLinear(token: string): void {
  const hint = 'Patterns match in linear time, which rules it out.';
  if (/^\\[1-9]/.test(token)) refuse('a back-reference', hint);
  if (/^\(\?<?[=!]/.test(token)) refuse(token.includes('<') ? 'look-behind' : 'look-ahead', hint);
}

function checkFlags(flags: string, allowed: string): void {
  const unknown = [...flags].find((flag) => !allowed.includes(flag));
  if (unknown === undefined) return;
  throw new ShoalError('invalidParameterValue', `invalid regular expression option: "${unknown}"`);
}

/** Of flags that contradict each other, the last holds. */
function lastOf(flags: string, choices: string, otherwise: string): string {
  return [...flags].findLast((flag) => choices.includes(flag)) ?? otherwise;
}

function escaped(text: string): string {
  return text.replace(/[!-/:-@[-^`{-~]/g, '\\$&');
}

function translateItem(item: string): string {
  if (/^\\u./i.test(item)) return `\\x{${item.slice(2)}}`;
  return CLASSES[item] ?? item.replace(/^\\(?=\P{ASCII})/u, '');
}

function translateBrackets(token: string, crossesLines: boolean): string {
  const negated = token.startsWith('[^');
  const items = token
    .slice(negated ? 2 : 1, -1)
    .replace(BRACKET_ITEM, translateItem)
    .replace(/^[\]-]/, '\\$&');
  return negated ? `[^${crossesLines ? '' : '\\n'}${items}]` : `[${items}]`;
}

function translateEscape(token: string, pattern: string, at: number): string {
  if (token === '\\m' || token === '\\M') {
    const isBesideWord =
      token === '\\m'
        ? BEGINS_WORD.test(pattern.slice(at + 2))
        : ENDS_WORD.test(pattern.slice(0, at));
    return isBesideWord ? '\\b' : refuse(`${token} that is not beside a letter`, 'Use \\y.');
  }
  if (token === '\\W') return `[^${CLASSES['\\w']}]`;
  return token in CLASSES ? `[${CLASSES[token]}]` : (ANCHORS[token] ?? translateItem(token));
}

export function fromPostgres(written: string, flags: string): Translation {
  checkFlags(flags, 'ceimnpqstwx');
  const lines = lastOf(flags, 'mnpsw', 's');
  const crossesLines = 'sw'.includes(lines);
  const modes = [
    lastOf(flags, 'ci', 'c') === 'i' ? 'i' : '',
    crossesLines ? 's' : '',
    'mnw'.includes(lines) ? 'm' : '',
  ].join('');
  const pattern = flags.includes('q') ? escaped(written) : written;
  const isExpanded = lastOf(flags, 'qtx', 't') === 'x';
  let longest = true;
  let inComment = false;
  const source = pattern.replace(TOKEN, (token, at: number) => {
    if (isExpanded) {
      inComment = inComment ? token !== '\n' : token === '#';
      if (inComment || token.trim() === '') return '';
    }
    checkLinear(token);
    if (/^[*+?}]\?$/.test(token)) longest = false;
    if (token.length === 1) return token;
    if (token.startsWith('[')) return translateBrackets(token, crossesLines);
    return token.startsWith('\\') ? translateEscape(token, pattern, at) : token;
  });
  return { source: modes ? `(?${modes})${source}` : source, longest };
}

/** DuckDB's patterns are RE2's already. */
export function fromDuckDb(pattern: string, flags: string): Translation {
  checkFlags(flags, 'cilmnps');
  const isLiteral = flags.includes('l');
  if (!isLiteral) for (const [token] of pattern.matchAll(TOKEN)) checkLinear(token);
  const modes =
    (lastOf(flags, 'ci', 'c') === 'i' ? '(?i)' : '') +
    (lastOf(flags, 'mnps', 'n') === 's' ? '(?s)' : '');
  return { source: modes + (isLiteral ? escaped(pattern) : pattern), longest: false };
}

const SIMILAR_SYMBOLS: Readonly<Record<string, string>> = {
  '%': '.*',
  _: '.',
  '(': '(?:',
  '\\': '\\\\',
  '.': '\\.',
  '^': '\\^',
  $: '\\$',
};

/** The regular expression, in PostgreSQL's syntax, that matches what the SIMILAR TO pattern does. */
export function similarToRegex(pattern: string, mark: string): string {
  if ([...mark].length > 1) {
    throw new ShoalError('invalidEscapeSequence', 'ESCAPE must be empty or one character');
  }
  let source = '';
  let isEscaped = false;
  let brackets = 0;
  for (const character of pattern) {
    if (isEscaped) source += `\\${character}`;
    else if (character !== mark) {
      if (character === '[' && (brackets === 0 || pattern.includes('[:'))) brackets++;
      if (character === ']' && brackets > 0) brackets--;
      const isPlain = brackets > 0 && character !== '\\';
      source += isPlain ? character : (SIMILAR_SYMBOLS[character] ?? character);
    }
    isEscaped = !isEscaped && character === mark;
  }
  return `^(?:${source})$`;
}
