// These work on text that may not parse, so they go by its look and err towards hiding.

const SECRET_STATEMENT =
  /\b(?:create|replace|persistent|temporary)\s+secret\b|\btype\s+'?(?:s3|iceberg|postgres|mysql)\b|\b(?:key_id|secret|session_token|client_secret)\s+['"‘“]|\bs3_(?:secret|session|access)_/i;
const COPY_CREDENTIALS =
  /access_key|symmetric_key|\b(?:credentials|session_token|iam_role)\s*(?:as\s*|=\s*)?(?:e?['"‘“]|\$)/i;
const PASSWORD =
  /\b(?:create|alter)\s+(?:user|role|group)\b|\b(?:user|role)\s[^;]{0,200}\spassword\b|\b(?:password|identified\s+by)\s*(?:e?['"‘“]|\$)/i;
const ATTACH = /\battach\b\s*(?:database\b|if\b|or\b|e?['"‘“]|\$|--|\/\*)/i;
const URL_PARTS =
  /\b([a-z][a-z0-9]+:\/\/)([^\s/':@]*(?::[^\s'@]*)?@)?([^\s?']*\??)((?:[^'\r\n]|'')*)/gi;

export function mayHoldSecret(sql: string): boolean {
  return [SECRET_STATEMENT, COPY_CREDENTIALS, PASSWORD, ATTACH].some((look) => look.test(sql));
}

/** Puts stars in the place of the user and the query of each URL. Nothing moves. */
export function concealUrls(text: string): string {
  const stars = (part = '') => '*'.repeat(part.length);
  return text.replace(URL_PARTS, (_, scheme, user, path, rest) => {
    const isQuery = path.endsWith('?') && /^http/i.test(scheme);
    return scheme + stars(user) + path + (isQuery ? stars(rest) : rest);
  });
}
