// What Shoal keeps among an Iceberg table's properties. Their names and meanings are for ever.

import {
  decodeSketch,
  encodeSketch,
  type TableSketch,
} from '../../shared/statistics/table-sketch.ts';
import type { VersionName } from './history.ts';

export interface Properties {
  /** Some earlier versions, oldest first. The last is the one just before. */
  readonly landmarks: readonly VersionName[];
  /** VACUUM has given up the versions before this one. */
  readonly oldest: VersionName | undefined;
  /** The sequence number of the last snapshot that was more than a compaction. */
  readonly rowsSequence: number;
  readonly sketch: TableSketch | undefined;
}

export function decodeProperties(texts: ReadonlyMap<string, string>): Properties {
  const sketch = texts.get('shoal.sketch');
  return {
    landmarks: texts.get('shoal.landmarks')?.split(',') ?? [],
    oldest: texts.get('shoal.oldest-version'),
    rowsSequence: Number(texts.get('shoal.rows-sequence-number') ?? 0),
    sketch: sketch === undefined ? undefined : decodeSketch(sketch),
  };
}

export function encodeProperties(properties: Properties): Map<string, string> {
  const { landmarks, oldest, rowsSequence, sketch } = properties;
  const texts = new Map([['shoal.rows-sequence-number', String(rowsSequence)]]);
  if (landmarks.length > 0) texts.set('shoal.landmarks', landmarks.join());
  if (oldest) texts.set('shoal.oldest-version', oldest);
  if (sketch) texts.set('shoal.sketch', encodeSketch(sketch));
  return texts;
}
