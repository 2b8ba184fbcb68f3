import { createRequire } from 'node:module';

// `import` would first scan this large CommonJS file for its exports, 80 ms of every start.
const { stop, transform }: typeof import('esbuild') = createRequire(import.meta.url)('esbuild');

let restarts = 0;

/** Turns generated source into a CommonJS module. */
export async function compileModule(source: string): Promise<string> {
  const restartsBefore = restarts;
  try {
    return await toCommonJs(source);
  } catch (error) {
    if (error instanceof Error && 'errors' in error) throw error;
    // The source is not at fault: esbuild's process died. The first to notice replaces it.
    if (restarts === restartsBefore) {
      restarts++;
      await stop();
    }
    return toCommonJs(source);
  }
}

/** Starts esbuild's process ahead of the first query, which is where a failure will show. */
export function startEsbuild(): void {
  // Its process inherits this. Collecting less often saves a quarter of its time for 12 MB.
  process.env.GOGC ??= '400';
  toCommonJs('export function open() {}').catch(() => {});
}

export const stopEsbuild = stop;

async function toCommonJs(source: string): Promise<string> {
  const { code } = await transform(source, { format: 'cjs', target: 'node20', treeShaking: true });
  return code;
}
