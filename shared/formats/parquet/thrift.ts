// The footer's structures, by the field numbers of parquet.thrift. hyparquet's own view of them
// rounds decimal statistics to doubles and drops the column orders, so we take them undigested.

import { CompactReader } from './compact-protocol.ts';

export interface ThriftFooter {
  /** Where in the footer each `ThriftSchemaElement` lies. */
  readonly field_2: readonly number[];
  readonly field_4: readonly ThriftRowGroup[];
  readonly field_5?: readonly ThriftKeyValue[];
  /** The order of each leaf's statistics: by its type, or IEEE 754's total order. */
  readonly field_7?: readonly { readonly field_1?: object; readonly field_2?: object }[];
}

export interface ThriftKeyValue {
  readonly field_1: Uint8Array;
  readonly field_2?: Uint8Array;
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
  /** Field id. */
  readonly field_9?: number;
  readonly field_10?: ThriftLogicalType;
}

/** A union. Only the members that have parameters are spelled out. */
interface ThriftLogicalType {
  /** DECIMAL: scale and precision. */
  readonly field_5?: { readonly field_1: number; readonly field_2: number };
  /** TIME and TIMESTAMP. */
  readonly field_7?: ThriftTemporalType;
  readonly field_8?: ThriftTemporalType;
  /** INTEGER: bits, and whether it is signed. */
  readonly field_10?: { readonly field_1: number; readonly field_2: boolean };
}

export interface ThriftTemporalType {
  /** Whether it is adjusted to UTC. */
  readonly field_1: boolean;
  /** A union of milli-, micro- and nanoseconds. */
  readonly field_2: { readonly field_1?: object; readonly field_2?: object };
}

export interface ThriftRowGroup {
  /** For each leaf, where in the footer its `ThriftColumn` lies. */
  readonly field_1: readonly number[];
  /** Rows. */
  readonly field_3: bigint;
}

export interface ThriftColumn {
  /** Its metadata, unless that is encrypted. */
  readonly field_3?: ThriftChunk;
  /** Offset and size of the offset index, then of the column index. */
  readonly field_4?: bigint;
  readonly field_5?: number;
  readonly field_6?: bigint;
  readonly field_7?: number;
}

export interface ThriftChunk {
  /** Encodings. */
  readonly field_2?: readonly number[];
  /** Codec. */
  readonly field_4: number;
  /** Values, NULLs included. */
  readonly field_5: bigint;
  /** Uncompressed and compressed bytes. */
  readonly field_6: bigint;
  readonly field_7: bigint;
  /** Offsets of the first data page and of the dictionary. */
  readonly field_9: bigint;
  readonly field_11?: bigint;
  readonly field_12?: ThriftStatistics;
  /** For each type of page and encoding, how many pages there are. */
  readonly field_13?: readonly {
    readonly field_1: number;
    readonly field_2: number;
    readonly field_3: number;
  }[];
  /** Offset and size of the Bloom filter. */
  readonly field_14?: bigint;
  readonly field_15?: number;
}

export interface ThriftPageHeader {
  /** Type, uncompressed and compressed bytes, and checksum. */
  readonly field_1: number;
  readonly field_2: number;
  readonly field_3: number;
  readonly field_4?: number;
  /** A data page: values, and the encodings of values, definition and repetition levels. */
  readonly field_5?: Readonly<Record<`field_${1 | 2 | 3 | 4}`, number>>;
  /** A dictionary: entries and encoding. */
  readonly field_7?: Readonly<Record<`field_${1 | 2}`, number>>;
  /**
   * A version 2 data page: values, encoding, the bytes of definition and of repetition levels, and
   * whether the rest is compressed.
   */
  readonly field_8?: Readonly<Record<`field_${1 | 4 | 5 | 6}`, number>> & {
    readonly field_7?: boolean;
  };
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

export interface ThriftOffsetIndex {
  /** Of each data page: its offset, its size with the header, and its first row. */
  readonly field_1: readonly {
    readonly field_1: bigint;
    readonly field_2: number;
    readonly field_3: bigint;
  }[];
}

/** Each list has an entry for each data page. */
export interface ThriftColumnIndex {
  /** Whether it holds only NULLs; its minimum and maximum. */
  readonly field_1: readonly boolean[];
  readonly field_2: readonly Uint8Array[];
  readonly field_3: readonly Uint8Array[];
  /** NULLs and NaNs. */
  readonly field_5?: readonly bigint[];
  readonly field_8?: readonly bigint[];
}

/** The structure that the bytes begin with, or that a reader is at. */
export function parseThrift<Struct extends object>(input: Uint8Array | CompactReader): Struct {
  return (input instanceof CompactReader ? input : new CompactReader(input)).struct() as Struct;
}

/** Most of a footer describes chunks that a query does not read, or repeats a schema. */
export function parseThriftFooter(bytes: Uint8Array): ThriftFooter {
  return new CompactReader(bytes).struct(0, { 2: true, 4: { 1: true } }) as ThriftFooter;
}
