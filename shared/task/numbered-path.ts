import type { Series } from './write-spec.ts';

/** Redshift's name for an unloaded file: `0003_part_00`, or `000`, after the prefix and any Hive folders. */
export function numberedPath(
  { prefix, suffix, isSerial }: Series,
  folders: string,
  number: number,
  part: number,
): string {
  const slash = folders === '' || prefix.endsWith('/') ? '' : '/';
  const digits = (value: number, count: number) => String(value).padStart(count, '0');
  const name = isSerial ? digits(part, 3) : `${digits(number, 4)}_part_${digits(part, 2)}`;
  return `${prefix}${slash}${folders}${name}${suffix}`;
}
