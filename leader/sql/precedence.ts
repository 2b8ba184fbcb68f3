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
  sign: 11,
  postfix: 12,
} as const;

const OPERATORS: readonly (readonly [number, string])[] = [
  [Precedence.or, 'or'],
  [Precedence.and, 'and'],
  [Precedence.is, 'is isnull notnull'],
  [Precedence.comparison, '= == <> != < <= > >='],
  [Precedence.membership, 'between in like ilike similar'],
  [Precedence.other, '|| -> ->> & | # << >> ~ ~* !~ !~* ~~ ~~* !~~ !~~*'],
  [Precedence.sum, '+ -'],
  [Precedence.product, '* / %'],
  [Precedence.power, '^'],
  [Precedence.postfix, ':: [ . collate'],
];

/** With the operators that are known only to be refused by name. */
export const INFIX_PRECEDENCE: ReadonlyMap<string, number> = new Map(
  OPERATORS.flatMap(([level, operators]) => operators.split(' ').map((text) => [text, level])),
);
