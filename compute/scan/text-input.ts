import type { PartBounds } from '../../shared/formats/text/decode-part.ts';
import type { Reading } from '../../shared/formats/text/reading.ts';
import type { Layout } from '../../shared/formats/text/scan-spec.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { ArrayAddress, VectorAddress } from './addresses.ts';

/** A column that takes no decoding. */
export type KnownInput =
  | { readonly kind: 'cached'; readonly address: VectorAddress }
  | { readonly kind: 'constant'; readonly value: Datum };

export interface FieldInput {
  readonly kind: 'field';
  readonly field: number;
  readonly reading: Reading;
  /** Who owns the decoded column, if it is to outlive the morsel. */
  readonly owner: number | undefined;
}

/** A part of a CSV or JSON file. Only the slice learns how many rows it has. */
export interface TextInput extends PartBounds {
  readonly path: string;
  readonly layout: Layout;
  /** With room for a passage's padding. */
  readonly bytes: ArrayAddress;
  readonly offset: number;
  readonly isLast: boolean;
  readonly columns: readonly (KnownInput | FieldInput)[];
}
