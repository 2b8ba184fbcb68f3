// Cloning costs by the object and by the property's name, and every slice gets all of a job's
// morsels. One of cached columns therefore travels as a bare list, which only its taker unpacks.

import type { RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import type { CachedMorsel, Morsel, PackedMorsel } from './protocol.ts';

/** More are cloned faster as a typed array. */
const MAX_LISTED_RUNS = 8;

const areFew = (runs: RowRanges) => runs.length <= 2 * MAX_LISTED_RUNS;

export function packMorsel(morsel: Morsel): PackedMorsel {
  if (morsel.kind !== 'scan') return morsel;
  // A load's morsel wants a receipt, and only such a one has a sieve, a key range or keepers.
  const { id, wantsReceipt, rows, columns, runs, picks, text } = morsel.scan;
  if (wantsReceipt || picks || text || (runs && !areFew(runs))) return morsel;
  const packed: CachedMorsel = [id, rows, runs ? [...runs] : null];
  for (const input of columns) {
    if (input.kind !== 'cached') return morsel;
    packed.push(input.address);
  }
  return packed;
}

export function unpackMorsel(packed: PackedMorsel): Morsel {
  if (!Array.isArray(packed)) return packed;
  const [id, rows, listed, ...addresses] = packed;
  const columns = addresses.map((address) => ({ kind: 'cached', address }) as const);
  const runs = listed ? new Int32Array(listed) : undefined;
  return { kind: 'scan', scan: { id, wantsReceipt: false, rows, columns, runs } };
}
