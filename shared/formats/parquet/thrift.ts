// The footer's structures, by the field numbers of parquet.thrift. hyparquet's own view of them
// rounds decimal statistics to doubles and drops the column orders, so we take them undigested.

import { deserializeTCompactProtocol } from 'hyparquet/src/thrift.js';
import { viewOf } from '../data-view.ts';

export interface ThriftFooter {
  readonly field_2: readonly ThriftSchemaElement[];
  readonly field_4: readonly ThriftRowGroup[];
  /** The order of each leaf's statistics: by its type, or IEEE 754's total order. */
  readonly field_7?: readonly { readonly field_1?: object; readonly field_2?: object }[];
}

export interface ThriftSchemaElement {
  /** Physical type and its length. */
  readonly field_1?: number;
  readonly field_2?: number;
  /** Repetition, name and number of children. */
  readonly field_3?: number;
  readonly field_4: Uint8Array;
  readonly field_5?: number;
  /** Converted type, scale and precision: the older annotations. */
  readonly field_6?: number;
  readonly field_7?: number;
  readonly field_8?: number;
  readonly field_10?: ThriftLogicalType;
}

/** A union. Only the members that have parameters are spelled out. */
export interface ThriftLogicalType {
  /** DECIMAL: scale and precision. */
  readonly field_5?: { readonly field_1: number; readonly field_2: number };
  /** TIMESTAMP, with a union of milli-, micro- and nanoseconds. */
  readonly field_8?: { readonly field_2: { readonly field_1?: object; readonly field_2?: object } };
  /** INTEGER: bits, and whether it is signed. */
  readonly field_10?: { readonly field_1: number; readonly field_2: boolean };
}

export interface ThriftRowGroup {
  /** A chunk for each leaf: its metadata, unless that is encrypted. */
  readonly field_1: readonly { readonly field_3?: ThriftChunk }[];
  /** Rows. */
  readonly field_3: bigint;
}

export interface ThriftChunk {
  /** Codec. */
  readonly field_4: number;
  /** Uncompressed and compressed bytes. */
  readonly field_6: bigint;
  readonly field_7: bigint;
  /** Offsets of the first data page and of the dictionary. */
  readonly field_9: bigint;
  readonly field_11?: bigint;
  readonly field_12?: ThriftStatistics;
}

export interface ThriftStatistics {
  /** The deprecated maximum and minimum. */
  readonly field_1?: Uint8Array;
  readonly field_2?: Uint8Array;
  /** NULLs and distinct values. */
  readonly field_3?: bigint;
  readonly field_4?: bigint;
  /** Maximum, minimum, and whether the maximum is exact. */
  readonly field_5?: Uint8Array;
  readonly field_6?: Uint8Array;
  readonly field_7?: boolean;
  /** NaNs. */
  readonly field_9?: bigint;
}

export function parseThriftFooter(bytes: Uint8Array): ThriftFooter {
  const footer: object = deserializeTCompactProtocol({ view: viewOf(bytes), offset: 0 });
  return footer as ThriftFooter;
}
