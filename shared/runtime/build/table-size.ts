/** A link, up to four slots, and a flag. */
const BYTES_PER_ROW = 21;

/** At most what a hashed join table of these saved rows takes. Each column may have a validity. */
export function tableBytes(rows: number, valueBytes: number, columns: number): number {
  return valueBytes + rows * (BYTES_PER_ROW + columns);
}
