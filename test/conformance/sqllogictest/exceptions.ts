export const EXCEPTIONS = new Map<string, string>();
