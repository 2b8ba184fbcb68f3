import { RULE_NAMES } from '../../leader/optimize/optimize.ts';
import { testResults } from './test-results.ts';

const settings = [`SET disabled_optimizers = '${RULE_NAMES.join()}'`];
const env = { SHOAL_SIMD_FILTERS: 'off', SHOAL_KEY_BUNDLES: 'off', SHOAL_WASM_KERNELS: 'off' };
const takes = ({ head }) => !head.includes('# needs join keys');
testResults({ nodes: 2, slices: 2, env }, { settings, takes, parts: 4, turn: 1 });
