import { unescape as percentDecode } from 'node:querystring';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { NULL_MARKER, NULL_WORD } from '../../shared/formats/hive.ts';
import type { Datum } from '../../shared/types/datum.ts';
import { parseDatum } from '../../shared/types/parse.ts';
import { BIGINT, DATE, type SqlType, VARCHAR } from '../../shared/types/sql-type.ts';

export interface PartitionColumn {
  readonly name: string;
  readonly type: SqlType;
  /** By file. */
  readonly values: readonly Datum[];
}

const INFERRED_TYPES = [
  { type: BIGINT, spelling: /^-?\d+$/ },
  { type: DATE, spelling: /^\d{4}-\d\d-\d\d$/ },
];

/** The `key=value` directories of a path. The innermost wins. */
function pairsOf(path: string): Map<string, string> {
  const pairs = new Map<string, string>();
  for (const directory of path.split('/').slice(0, -1)) {
    const at = directory.indexOf('=');
    if (at < 1) continue;
    pairs.set(percentDecode(directory.slice(0, at)), directory.slice(at + 1));
  }
  return pairs;
}

/** Undefined unless every text is of the type. */
function parseAll(texts: readonly string[], type: SqlType): Datum[] | undefined {
  const isNull = (text: string) =>
    text === NULL_MARKER || (text === NULL_WORD && type.kind !== 'varchar');
  try {
    return texts.map((text) => (isNull(text) ? null : parseDatum(percentDecode(text), type)));
  } catch (error) {
    if (error instanceof ShoalError) return undefined;
    throw error;
  }
}

function typeColumn(name: string, texts: readonly string[], stored?: SqlType): PartitionColumn {
  const present = texts.filter((text) => text !== NULL_MARKER && text !== NULL_WORD);
  const inferred = INFERRED_TYPES.find(
    ({ spelling }) => present.length > 0 && present.every((text) => spelling.test(text)),
  );
  for (const type of [stored, inferred?.type]) {
    const values = type && parseAll(texts, type);
    if (values) return { name, type, values };
  }
  return { name, type: VARCHAR, values: parseAll(texts, VARCHAR) ?? [] };
}

/**
 * The columns that the paths' directories spell out. Unless they are `required`, there are none
 * where the paths disagree. A column that the files hold too keeps the type that it has there.
 */
export function hivePartitions(
  paths: readonly string[],
  required: boolean,
  storedType: (name: string) => SqlType | undefined,
): PartitionColumn[] {
  const pairs = paths.map(pairsOf);
  const names = [...pairs[0].keys()];
  const odd = pairs.findIndex(
    (keys) => keys.size !== names.length || names.some((name) => !keys.has(name)),
  );
  if (odd >= 0) {
    if (!required) return [];
    const message = `"${paths[0]}" and "${paths[odd]}" have different hive partition keys`;
    throw new ShoalError('invalidParameterValue', message);
  }
  return names.map((name) => {
    const texts = pairs.map((keys) => keys.get(name) ?? NULL_MARKER);
    return typeColumn(name, texts, storedType(name));
  });
}
