/** Redshift's name for an unloaded file: `0003_part_00` after the prefix and any Hive folders. */
export function numberedPath(
  { prefix, suffix }: { readonly prefix: string; readonly suffix: string },
  folders: string,
  number: number,
  part: number,
): string {
  const slash = folders === '' || prefix.endsWith('/') ? '' : '/';
  const name = `${String(number).padStart(4, '0')}_part_${String(part).padStart(2, '0')}`;
  return `${prefix}${slash}${folders}${name}${suffix}`;
}
