import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Footer, findField } from '../../shared/formats/parquet/footer.ts';
import { containsRange, rangeOfType } from '../../shared/types/range.ts';
import {
  DOUBLE,
  isFloat,
  isNumeric,
  type SqlType,
  sameType,
  scaleOf,
  typeName,
  VARCHAR,
} from '../../shared/types/sql-type.ts';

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

/** The type that holds the stored values of both as they are, if there is one. */
function widen(a: SqlType, b: SqlType): SqlType | undefined {
  if (sameType(a, b)) return a;
  if (isFloat(a) && isFloat(b)) return DOUBLE;
  const [rangeA, rangeB] = [rangeOfType(a), rangeOfType(b)];
  if (!rangeA || !rangeB || !isNumeric(a) || !isNumeric(b)) return undefined;
  if (scaleOf(a) !== scaleOf(b)) return undefined;
  return containsRange(rangeA, rangeB) ? a : b;
}

function unifyColumn(name: string, origin: string, files: readonly ParquetFile[]): UnifiedColumn {
  let type: SqlType | undefined;
  let typeOrigin = origin;
  let fault: ShoalError | undefined;
  for (const { path, footer } of files) {
    const field = findField(footer, name);
    if (!field) {
      const message = `column "${name}" is in "${origin}" but not in "${path}"`;
      fault ??= new ShoalError('undefinedColumn', message);
    } else if (field.kind === 'unsupported') {
      const message = `column "${name}" of "${path}" has type ${field.typeName}, which is not supported`;
      fault ??= new ShoalError('featureNotSupported', message, {
        hint: 'The other columns can be read: name those that you need.',
      });
    } else {
      const wider = widen(type ?? field.type, field.type);
      if (type && !wider) {
        const message = `column "${name}" is ${typeName(type)} in "${typeOrigin}" but ${typeName(field.type)} in "${path}"`;
        fault ??= new ShoalError('datatypeMismatch', message);
      } else if (wider !== type) {
        type = wider;
        typeOrigin = path;
      }
    }
  }
  return { name, type: type ?? VARCHAR, fault };
}

/** The columns of files read as one table, matched by name, in the order in which they appear. */
export function unifyColumns(files: readonly ParquetFile[]): UnifiedColumn[] {
  const origins = new Map<string, string>();
  const earlier = new Set<string>();
  for (const { path, footer } of files) {
    const added = [...footer.fields.keys()].filter((name) => !earlier.has(name.toLowerCase()));
    for (const name of added) {
      origins.set(name, path);
      earlier.add(name.toLowerCase());
    }
  }
  return [...origins].map(([name, origin]) => unifyColumn(name, origin, files));
}
