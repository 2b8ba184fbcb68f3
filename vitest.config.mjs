import { defineConfig } from 'vitest/config';

const common = { testTimeout: 60_000, hookTimeout: 120_000 };

export default defineConfig({
  test: {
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
    ],
  },
});
