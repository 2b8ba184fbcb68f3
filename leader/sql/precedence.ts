import type { TokenStream } from './token-stream.ts';

/** PostgreSQL's levels, loosest first. */
export const Precedence = {
  or: 1,
  and: 2,
  not: 3,
  is: 4,
  comparison: 5,
  membership: 6,
  other: 7,
  sum: 8,
  product: 9,
  power: 10,
  zone: 11,
  sign: 12,
  postfix: 13,
} as const;

const OPERATORS: readonly (readonly [number, string])[] = [
  [Precedence.or, 'or'],
  [Precedence.and, 'and'],
  [Precedence.is, 'is isnull notnull'],
  [Precedence.comparison, '= == <> != < <= > >='],
  [Precedence.membership, 'between in like ilike similar'],
  [Precedence.other, '|| -> ->> #> #>> & | # << >> ~ ~* !~ !~* ~~ ~~* !~~ !~~* @> <@ && ^@'],
  [Precedence.other, '#- @@ <-> <=> <#> -|- &< &> <<= >>= ~~~ !'],
  [Precedence.sum, '+ -'],
  [Precedence.product, '* / % //'],
  [Precedence.power, '^ **'],
  [Precedence.postfix, ':: [ .'],
];

/** With the operators that are known only to be refused by name. */
const INFIX_PRECEDENCE: ReadonlyMap<string, number> = new Map(
  OPERATORS.flatMap(([level, operators]) => operators.split(' ').map((text) => [text, level])),
);

/** Of the operator that follows an operand, or 0 if none does. */
export function precedenceAhead(tokens: TokenStream): number {
  tokens.splitHash();
  const word = tokens.keyword();
  switch (word) {
    case 'not': {
      const negatable = INFIX_PRECEDENCE.get(tokens.keyword(1)) === Precedence.membership;
      return negatable ? Precedence.membership : 0;
    }
    case 'at':
      return tokens.at('at', 'time', 'zone') ? Precedence.zone : 0;
    case 'operator':
      return tokens.keyword(1) === '(' ? Precedence.other : 0;
    case 'collate':
      // After a column's DEFAULT, this is the column's.
      return tokens.keyword(1) === 'case_sensitive' ? 0 : Precedence.postfix;
    default:
      return INFIX_PRECEDENCE.get(word) ?? 0;
  }
}
