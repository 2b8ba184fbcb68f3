import { mergeSketches } from '../statistics/table-sketch.ts';
import type { Written } from './write-spec.ts';

export function combineWritten(parts: readonly Written[]): Written {
  const sketches = parts.flatMap((part) => part.sketch ?? []);
  return {
    rows: parts.reduce((sum, part) => sum + part.rows, 0),
    files: parts.flatMap((part) => part.files),
    sketch: sketches.length > 0 ? sketches.reduce((a, b) => mergeSketches(a, b)) : undefined,
    deletedFrom: parts.flatMap((part) => part.deletedFrom),
  };
}
