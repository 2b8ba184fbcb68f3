import { bytesOfDatum } from '../../types/datum.ts';
import { countOnes } from '../../vectors/bits.ts';
import * as hash from '../../vectors/hash.ts';
import { RowMask } from '../masks/row-mask.ts';
import * as scalar from '../scalar/index.ts';
import * as checks from './checks.ts';
import { CollectedLists } from './collected-lists.ts';
import * as columns from './columns.ts';
import * as compare from './compare.ts';
import { batchList, maskList, Seat } from './desk.ts';
import * as groupTable from './group-table.ts';
import { mayHaveKeyHash } from './key-hashes.ts';
import * as limbs from './limbs.ts';
import { EntryMemo, GroupMemo } from './memos.ts';
import * as sets from './sets.ts';
import * as textExtremes from './text-extremes.ts';
import * as textKeys from './text-keys.ts';
import * as wideSums from './wide-sums.ts';

/**
 * All that compiled code may call. Each routine sees one kind of array, so sharing it between
 * segments keeps it monomorphic and warm; whatever depends on a class is generated in place.
 */
export const RUNTIME = {
  ...scalar,
  bytesOfDatum,
  ...hash,
  ...checks,
  CollectedLists,
  ...columns,
  ...compare,
  countOnes,
  batchList,
  maskList,
  Seat,
  ...groupTable,
  mayHaveKeyHash,
  ...limbs,
  EntryMemo,
  GroupMemo,
  RowMask,
  ...sets,
  ...textExtremes,
  ...textKeys,
  ...wideSums,
};

export type Runtime = typeof RUNTIME;
