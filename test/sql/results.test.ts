import { testResults } from './test-results.ts';

testResults({ nodes: 1, slices: 2 });
