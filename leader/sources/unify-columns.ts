import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Footer, findField, findTypedField } from '../../shared/formats/parquet/footer.ts';
import {
  DOUBLE,
  isFloat,
  isNested,
  isNumeric,
  type SqlType,
  typeName,
  VARCHAR,
} from '../../shared/types/sql-type.ts';
import { meetNested, widenTypes } from '../../shared/types/widen.ts';

export interface ParquetFile {
  readonly path: string;
  readonly footer: Footer;
}

export interface UnifiedColumn {
  readonly name: string;
  readonly type: SqlType;
  /** Why it cannot be read. A query that leaves it alone is not troubled. */
  readonly fault?: ShoalError;
}

const UNION_HINT = 'With union_by_name = true, what a file lacks is NULL, and numbers may mix.';

/** Types widen, but no struct gains a field. */
function widenStrictly(a: SqlType, b: SqlType): SqlType | undefined {
  if (!isNested(a)) return widenTypes(a, b);
  const met = meetNested(a, b, widenStrictly);
  const width = (type: SqlType) => (type.kind === 'struct' ? type.fields.length : 0);
  return met && width(met) === width(a) && width(met) === width(b) ? met : undefined;
}

/** Any number may join a float, since the decoder refuses a value that a double would round. */
function widenByName(a: SqlType, b: SqlType): SqlType | undefined {
  if (isNested(a)) return meetNested(a, b, widenByName);
  const mixed = isNumeric(a) && isNumeric(b) && (isFloat(a) || isFloat(b));
  return widenTypes(a, b) ?? (mixed ? DOUBLE : undefined);
}

function unifyColumn(
  name: string,
  origin: string,
  files: readonly ParquetFile[],
  unionByName: boolean,
): UnifiedColumn {
  const widen = unionByName ? widenByName : widenStrictly;
  let type: SqlType | undefined;
  let typeOrigin = origin;
  let fault: ShoalError | undefined;
  for (const { path, footer } of files) {
    const field = findTypedField(footer, name);
    if (!field) {
      if (unionByName || findField(footer, name)) continue;
      const message = `column "${name}" is in "${origin}" but not in "${path}"`;
      fault ??= new ShoalError('undefinedColumn', message, { hint: UNION_HINT });
    } else if (field.kind === 'unsupported') {
      const message = `column "${name}" of "${path}" has type ${field.typeName}, which is not supported`;
      fault ??= new ShoalError('featureNotSupported', message, {
        hint: 'The other columns can be read: name those that you need.',
      });
    } else {
      const wider = type ? widen(type, field.type) : field.type;
      if (type && !wider) {
        const message = `column "${name}" is ${typeName(type)} in "${typeOrigin}" but ${typeName(field.type)} in "${path}"`;
        const hint = widenByName(type, field.type) && UNION_HINT;
        fault ??= new ShoalError('datatypeMismatch', message, { hint });
      } else if (wider !== type) {
        if (wider === field.type) typeOrigin = path;
        type = wider;
      }
    }
  }
  return { name, type: type ?? VARCHAR, fault };
}

/** The columns of files read as one table, matched by name, in the order in which they appear. */
export function unifyColumns(files: readonly ParquetFile[], unionByName: boolean): UnifiedColumn[] {
  const origins = new Map<string, string>();
  const earlier = new Set<string>();
  for (const { path, footer } of files) {
    const added = [...footer.fields.keys()].filter((name) => !earlier.has(name.toLowerCase()));
    for (const name of added) {
      origins.set(name, path);
      earlier.add(name.toLowerCase());
    }
  }
  return [...origins].map(([name, origin]) => unifyColumn(name, origin, files, unionByName));
}
