import type { ScanMorsel } from '../scan/scan.ts';

/** A quarter of the usual row group, and a whole number of batches. */
const PIECE_ROWS = 30_720;

/**
 * Cuts the last morsels of a scan finer, so that the slices end together: a table of 150,000 rows
 * is otherwise one row group for one slice, and a fifth of that for the other.
 */
export function cutTail(morsels: readonly ScanMorsel[], slices: number): readonly ScanMorsel[] {
  if (slices === 1) return morsels;
  return [...morsels.slice(0, -slices), ...morsels.slice(-slices).flatMap(cut)];
}

function cut(morsel: ScanMorsel): ScanMorsel | ScanMorsel[] {
  const { id, rows, columns, wantsReceipt, runs, picks } = morsel;
  // Each piece would decode or copy all the rows.
  const isAtHand = columns.every(({ kind }) => kind === 'cached' || kind === 'constant');
  const length = Math.round(rows / PIECE_ROWS);
  if (!isAtHand || wantsReceipt || runs || picks || length < 2) return morsel;
  return Array.from({ length }, (_, at) => {
    const end = at === length - 1 ? rows : (at + 1) * PIECE_ROWS;
    return { ...morsel, id: `${id}/${at}`, runs: Int32Array.of(at * PIECE_ROWS, end) };
  });
}
