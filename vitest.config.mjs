import { defineConfig } from 'vitest/config';

const common = { testTimeout: 60_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
    globalSetup: 'test/harness/temp-root.mjs',
    projects: [
      {
        test: {
          ...common,
          name: 'quick',
          include: ['test/{unit,plans,sql,cluster}/**/*.test.ts'],
        },
      },
      {
        test: {
          ...common,
          name: 'services',
          include: ['test/{services,conformance}/**/*.test.ts'],
        },
      },
      {
        test: {
          name: 'long',
          include: [
            'test/sql/fuzz/*.test.ts',
            'test/cluster/skipping/*.test.ts',
            'test/conformance/tpch.test.ts',
            'test/cluster/parquet-fuzz.test.ts',
            'test/cluster/text-fuzz.test.ts',
            'test/unit/text/splitting.test.ts',
          ],
          env: { SHOAL_FUZZ_ROUNDS: '50', SHOAL_TPCH_SCALE: '1' },
          testTimeout: 600_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
