import { vi } from 'vitest';

export function until(what: string, isSo: () => unknown): Promise<void> {
  const check = async () => {
    if (!(await isSo())) throw new Error(`still waiting until ${what}`);
  };
  return vi.waitFor(check, { timeout: 40_000, interval: 10 });
}
