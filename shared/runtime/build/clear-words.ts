import type { BuildStep } from './build-step.ts';

const WORDS_PER_STEP = 1 << 18;
/** About how many words are cleared in the time that one row takes to build. */
export const WORDS_PER_ROW = 16;

export function clearSteps(words: Int32Array): BuildStep[] {
  return Array.from({ length: Math.ceil(words.length / WORDS_PER_STEP) }, (_, step) => ({
    kind: 'clear',
    words: words.subarray(step * WORDS_PER_STEP, (step + 1) * WORDS_PER_STEP),
  }));
}
