/** For a printable ASCII character. */
export function percentEncoded(character: string): string {
  return `%${character.charCodeAt(0).toString(16).toUpperCase()}`;
}

/** As an S3 signature spells it. What is left means nothing to a file system, a URL or a glob. */
export function encodeComponent(text: string): string {
  return encodeURIComponent(text).replace(/[!'()*]/g, percentEncoded);
}
