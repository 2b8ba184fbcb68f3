const NEXT_YEAR = { '1994-01-01': '1995-01-01', '1995-01-01': '1996-01-01' };

/** For each query, other values that the specification allows for its substitution parameters. */
const SUBSTITUTIONS: Record<number, Record<string, string>> = {
  1: { '1998-09-02': '1998-08-15' },
  2: { '= 15': '= 28', BRASS: 'COPPER', EUROPE: 'ASIA' },
  3: { BUILDING: 'MACHINERY', '1995-03-15': '1995-03-07' },
  4: { '1993-07-01': '1995-04-01', '1993-10-01': '1995-07-01' },
  5: { ASIA: 'AMERICA', ...NEXT_YEAR },
  6: { '0.05': '0.02', '0.07': '0.04', '< 24': '< 25', ...NEXT_YEAR },
  7: { FRANCE: 'JAPAN', GERMANY: 'KENYA' },
  8: { BRAZIL: 'INDIA', AMERICA: 'ASIA', 'ECONOMY ANODIZED STEEL': 'PROMO BRUSHED TIN' },
  9: { green: 'orchid' },
  10: { '1993-10-01': '1994-05-01', '1994-01-01': '1994-08-01' },
  11: { GERMANY: 'PERU' },
  12: { MAIL: 'RAIL', SHIP: 'TRUCK', ...NEXT_YEAR },
  13: { special: 'pending', requests: 'deposits' },
  14: { '1995-09-01': '1997-03-01', '1995-10-01': '1997-04-01' },
  15: { '1996-01-01': '1993-05-01', '1996-04-01': '1993-08-01' },
  16: { 'Brand#45': 'Brand#12', 'MEDIUM POLISHED': 'LARGE BURNISHED', '(49,': '(7,' },
  17: { 'Brand#23': 'Brand#51', 'MED BOX': 'JUMBO CAN' },
  18: { '> 300': '> 312' },
  19: { 'Brand#12': 'Brand#41', 'Brand#23': 'Brand#15', 'Brand#34': 'Brand#52' },
  20: { forest: 'ivory', CANADA: 'EGYPT', ...NEXT_YEAR },
  21: { 'SAUDI ARABIA': 'VIETNAM' },
  22: { "'13'": "'10'", "'31'": "'34'", "'23'": "'25'" },
};

/** The same query with other literals. */
export function withOtherLiterals(number: number, sql: string): string {
  const substitutions = SUBSTITUTIONS[number];
  const literals = Object.keys(substitutions);
  const missing = literals.find((literal) => !sql.includes(literal));
  if (missing) throw new Error(`TPC-H query ${number} does not hold ${missing}`);
  // All at once, since one's replacement may be another's original.
  const pattern = new RegExp(literals.map((text) => text.replace(/[.(]/g, '\\$&')).join('|'), 'g');
  return sql.replace(pattern, (literal) => substitutions[literal]);
}
