/** Text that tells plain data apart, where JSON would throw at a BigInt and confuse NaN with NULL. */
export function keyOfData(data: unknown): string {
  return JSON.stringify(data, (_, value) => {
    if (typeof value === 'bigint') return { bigint: `${value}` };
    if (value instanceof Set) return [...value];
    const isOdd = typeof value === 'number' && (!Number.isFinite(value) || Object.is(value, -0));
    return isOdd ? { number: `${value}` } : value;
  });
}
