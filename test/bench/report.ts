export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  return (sorted[(sorted.length - 1) >> 1] + sorted[sorted.length >> 1]) / 2;
}

export function geometricMean(values: readonly number[]): number {
  return Math.exp(values.reduce((sum, value) => sum + Math.log(value), 0) / values.length);
}

export const sum = (values: readonly number[]) => values.reduce((a, b) => a + b, 0);

/** Markdown that also lines up in a terminal. */
export function table([header, ...rows]: readonly string[][]): string {
  const widths = header.map((_, i) => Math.max(...[header, ...rows].map((row) => row[i].length)));
  const rule = widths.map((width) => ':'.padStart(width, '-'));
  return [header, rule, ...rows]
    .map((row) => `| ${row.map((cell, i) => cell.padStart(widths[i])).join(' | ')} |`)
    .join('\n');
}

/** A row of a table: a measured ratio beside the bound that it should keep. */
export function target(what: string, ratio: number, relation: '≤' | '≥', bound: number): string[] {
  const met = relation === '≤' ? ratio <= bound : ratio >= bound;
  return [what, ratio.toFixed(2), `${relation} ${bound}`, met ? 'met' : 'MISSED'];
}
