import { defaultExclude, defineConfig } from 'vitest/config';
import { BaseSequencer } from 'vitest/node';

// Loading the engine anew for each file would take a quarter of the quick tests' time.
const common = { isolate: false, testTimeout: 60_000, hookTimeout: 120_000 };

// Suites that run one round for each seed. CI runs a sample of the seeds, and test:long many.
const seeded = [
  'test/sql/fuzz/*.test.ts',
  'test/sql/model/*.test.ts',
  'test/cluster/skipping/*.test.ts',
  'test/cluster/*-fuzz.test.ts',
  'test/plans/equivalence.test.ts',
];

// These need only Node too, but would take npm test past its three minutes.
const slow = [
  'test/sql/results-*.test.ts',
  'test/cluster/{failed-guesses,demo-command,bench-command,processes,joining,streaming,text-files}.test.ts',
];

// Vitest takes the largest files for the slowest, and these are small.
const long = /results|conformance\/tpc|deploy|failed-writes|faults\/seeded|fuzz/;

/** So that no core idles at the end. A project's files stay together, since they share workers. */
class LongestFirst extends BaseSequencer {
  async sort(files) {
    const isLong = (file) => Number(long.test(file.moduleId));
    const byProject = (a, b) => a.project.name.localeCompare(b.project.name);
    return (await super.sort(files)).toSorted((a, b) => byProject(a, b) || isLong(b) - isLong(a));
  }
}

export default defineConfig({
  test: {
    globalSetup: 'test/harness/temp-root.mjs',
    // Tests spend much of their time waiting for processes to start.
    maxWorkers: '100%',
    sequence: { sequencer: LongestFirst },
    projects: [
      {
        test: {
          ...common,
          name: 'quick',
          include: ['test/{unit,plans,sql,cluster}/**/*.test.ts'],
          exclude: [...defaultExclude, ...seeded, ...slow],
        },
      },
      {
        test: {
          ...common,
          name: 'services',
          include: ['test/{services,conformance}/**/*.test.ts', ...slow],
        },
      },
      {
        test: {
          ...common,
          name: 'seeded',
          include: seeded,
          testTimeout: 1_800_000,
          hookTimeout: 600_000,
        },
      },
    ],
  },
});
