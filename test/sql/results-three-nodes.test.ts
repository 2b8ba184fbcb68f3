import { testResults } from './test-results.ts';

testResults({ nodes: 3, slices: 1 });
