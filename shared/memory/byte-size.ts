// Sizes as people write them. As in DuckDB, a kB is 1,000 bytes and a KiB is 1,024.

const PREFIXES = 'kmgtp';

/** Undefined unless the text is a number and a unit. A bare number may well not mean bytes. */
export function parseByteSize(text: string): number | undefined {
  const match = /^(\d+(?:\.\d+)?)\s*(?:b|bytes?|([kmgtp])(i?)b?)$/i.exec(text.trim());
  if (!match) return undefined;
  const [, count, prefix, binary] = match;
  const power = prefix ? PREFIXES.indexOf(prefix.toLowerCase()) + 1 : 0;
  const bytes = Math.round(Number(count) * (binary ? 1024 : 1000) ** power);
  return Number.isSafeInteger(bytes) ? bytes : undefined;
}

/** To three digits. */
export function formatByteSize(bytes: number): string {
  const rounded = Number(bytes.toPrecision(3));
  if (rounded < 1000) return `${Math.round(bytes)} B`;
  const power = Math.min(Math.floor(Math.log10(rounded) / 3), PREFIXES.length);
  return `${rounded / 1000 ** power} ${'kMGTP'[power - 1]}B`;
}
