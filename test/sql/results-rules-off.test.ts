import { RULE_NAMES } from '../../leader/optimize/optimize.ts';
import { testResults } from './test-results.ts';

testResults({ nodes: 2, slices: 2, env: { SHOAL_SIMD_FILTERS: 'off' } }, [
  `SET disabled_optimizers = '${RULE_NAMES.join()}'`,
]);
