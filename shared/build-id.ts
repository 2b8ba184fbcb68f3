import { createRequire } from 'node:module';

/** A hash of the engine's source, written by the build. */
export const BUILD_ID: string = createRequire(import.meta.url)('#build').id;
