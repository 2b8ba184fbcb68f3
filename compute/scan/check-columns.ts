import { type Condition, ShoalError } from '../../shared/errors/shoal-error.ts';
import { type Footer, findField } from '../../shared/formats/parquet/footer.ts';
import type { ScannedFile } from '../../shared/formats/parquet/scan-spec.ts';
import type { ScanColumn } from '../../shared/task/scan-spec.ts';
import { sameType, typeName } from '../../shared/types/sql-type.ts';
import { widenTypes } from '../../shared/types/widen.ts';

function unlikeSample(condition: Condition, message: string): ShoalError {
  const hint = 'Only some of the files were looked at. With union_by_name = true, all of them are.';
  return new ShoalError(condition, message, { hint });
}

/** Throws unless a file that the leader has not opened can give the columns that it planned on. */
export function checkColumns(
  columns: readonly ScanColumn[],
  { path, partition }: ScannedFile,
  footer: Footer,
): void {
  for (const { name, type } of columns) {
    if (partition.has(name)) continue;
    const field = findField(footer, name);
    if (!field) {
      throw unlikeSample(
        'undefinedColumn',
        `column "${name}" is in other files but not in "${path}"`,
      );
    }
    const wider = field.kind !== 'unsupported' && widenTypes(type, field.type);
    if (wider && sameType(wider, type)) continue;
    const found = field.kind === 'unsupported' ? field.typeName : typeName(field.type);
    const message = `column "${name}" is ${typeName(type)} in other files but ${found} in "${path}"`;
    throw unlikeSample('datatypeMismatch', message);
  }
}
