import fc from 'fast-check';
import { expect, test } from 'vitest';
import { createSlab } from '../../../shared/memory/annex.ts';
import { LookAhead } from '../../../shared/runtime/scalar/look-ahead.ts';
import { enterSlabs } from '../../../shared/wasm/sites.ts';

test.for([48, 2 ** 31 + 48])(
  'a search from address %i clears only the rows that lack the part, and most of those',
  (address) => {
    const slab = createSlab(address - 48 + (1 << 20));
    enterSlabs([slab], 0);
    const text = (maxLength) => fc.string({ unit: fc.constantFrom(...'abcdé'), maxLength });
    const rows = fc.array(fc.tuple(text(60), fc.nat(5).map(Boolean)), { size: 'medium' });
    let [lacking, cleared] = [0, 0];
    const property = fc.property(text(5), rows, (part, all) => {
      const [needle, joined] = [part, all.map(([row]) => row).join('')].map((it) =>
        Buffer.from(it),
      );
      const bytes = new Uint8Array(slab.buffer, address, joined.length);
      bytes.set(joined);
      const ahead = new LookAhead(needle, 0, needle.length);
      let end = 0;
      for (const [row, isAsked] of all) {
        const start = end;
        end += Buffer.byteLength(row);
        const isAbsent = isAsked && ahead.isAbsent(bytes, start, end);
        expect(isAbsent && row.includes(part)).toBe(false);
        if (isAsked && needle.length >= 3 && !row.includes(part)) lacking++;
        if (isAbsent) cleared++;
      }
    });
    fc.assert(property, { seed: 4, numRuns: 200 });
    expect(cleared).toBeGreaterThan(lacking / 2);
  },
);
