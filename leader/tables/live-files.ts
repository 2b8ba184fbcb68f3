// Sums and groups of a table's data and delete files.

import type { ContentFile, LiveFile } from '../../shared/formats/iceberg/model.ts';

export const isData = ({ content }: ContentFile) => content === 'data';

export const partitionKey = ({ partition }: ContentFile) =>
  partition.map(({ sourceId, value }) => `${sourceId}=${value}`).join();

export const sumRows = (files: readonly LiveFile[]) =>
  files.reduce((sum, { rows }) => sum + rows, 0);

export const sumBytes = (files: readonly { readonly size: number }[]) =>
  files.reduce((sum, { size }) => sum + size, 0);

export function groupFiles(files: readonly LiveFile[], keyOf: (file: LiveFile) => string) {
  const groups = new Map<string, LiveFile[]>();
  for (const file of files) {
    const group = groups.get(keyOf(file));
    if (group) group.push(file);
    else groups.set(keyOf(file), [file]);
  }
  return groups;
}
