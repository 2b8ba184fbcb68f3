import { defaultExclude, defineConfig } from 'vitest/config';

const common = { testTimeout: 60_000, hookTimeout: 120_000 };

// Suites that run one round for each seed. CI runs a sample of the seeds, and test:long many.
const seeded = [
  'test/sql/fuzz/*.test.ts',
  'test/sql/model/*.test.ts',
  'test/cluster/skipping/*.test.ts',
  'test/cluster/*-fuzz.test.ts',
];

export default defineConfig({
  test: {
    globalSetup: 'test/harness/temp-root.mjs',
    // Tests spend much of their time waiting for processes to start.
    maxWorkers: '100%',
    projects: [
      {
        test: {
          ...common,
          name: 'quick',
          include: ['test/{unit,plans,sql,cluster}/**/*.test.ts'],
          exclude: [...defaultExclude, ...seeded],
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
        test: { name: 'seeded', include: seeded, testTimeout: 600_000, hookTimeout: 600_000 },
      },
    ],
  },
});
