// A table's versions are its metadata files. Each names a few earlier ones, ever further apart, so
// that any moment is a logarithmic number of reads away however few snapshots a file keeps.

import { randomBytes } from 'node:crypto';

/** The name of a metadata file, less its suffix: `number-milliseconds-random`. */
export type VersionName = string;

export const numberOf = (name: VersionName) => Number(name.split('-')[0]);
export const timeOf = (name: VersionName) => Number(name.split('-')[1]);

/** Versions ascend strictly in time, even if the clock does not. */
export function nextName(previous: VersionName | undefined, atMs: number): VersionName {
  const number = previous ? numberOf(previous) + 1 : 0;
  const time = previous ? Math.max(atMs, timeOf(previous) + 1) : atMs;
  return `${String(number).padStart(5, '0')}-${time}-${randomBytes(6).toString('hex')}`;
}

/**
 * The landmarks of the version after `previous`, oldest first: `previous` itself, and the versions
 * whose numbers are its number with some of the low bits cleared.
 */
export function nextLandmarks(previous: VersionName, its: readonly VersionName[]): VersionName[] {
  const stays = (number: number) =>
    number === 0 || numberOf(previous) - number < (number & -number);
  return [...its.filter((name) => stays(numberOf(name))), previous];
}

/** The version that was current at a moment, if any was. Only later versions are opened. */
export async function versionAt(
  newest: VersionName,
  atMs: number,
  landmarksOf: (name: VersionName) => Promise<readonly VersionName[]>,
): Promise<VersionName | undefined> {
  if (timeOf(newest) <= atMs) return newest;
  const landmarks = await landmarksOf(newest);
  const later = landmarks.find((name) => timeOf(name) > atMs);
  return later ? versionAt(later, atMs, landmarksOf) : landmarks.at(-1);
}
