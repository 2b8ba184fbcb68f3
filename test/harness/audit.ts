/** Makes a cluster's nodes say what each query leaves behind. */
export const AUDITED = { SHOAL_AUDIT_MEMORY: '1' };

export interface Audit {
  readonly blockBytes: number;
  readonly fileBytes: number;
  readonly spilledBytes: number;
}

/** One for each query that has ended, from each node that ran it. */
export function auditsIn(output: string): Audit[] {
  return Array.from(output.matchAll(/^audit (\{.*\})$/gm), ([, figures]) => JSON.parse(figures));
}

export function leaksIn(output: string): Audit[] {
  return auditsIn(output).filter(({ blockBytes, fileBytes }) => blockBytes + fileBytes !== 0);
}
