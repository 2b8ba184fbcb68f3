// Data must not break a row's line, or steer the terminal.

const ESCAPES = new Map([
  ['\n', '\\n'],
  ['\r', '\\r'],
  ['\t', '\\t'],
]);

const hex = (char: string, digits: number) => char.charCodeAt(0).toString(16).padStart(digits, '0');

export function printable(text: string): string {
  return text.replace(/\p{Cc}/gu, (char) => ESCAPES.get(char) ?? `\\x${hex(char, 2)}`);
}

/** Leaves lines and tabs alone, and JSON valid. The marks that reorder text are escaped too. */
export function forTerminal(text: string): string {
  return text.replace(
    /[^\P{Cc}\n\t]|[\u202A-\u202E\u2066-\u2069]/gu,
    (char) => `\\u${hex(char, 4)}`,
  );
}
