// What the warehouse keeps under --data, as docs/storage.md describes it.

export const TABLES_FOLDER = 'tables';
export const TEMPORARY_FOLDER = 'temp';
export const LOAD_ERRORS_FOLDER = 'load-errors';

const FOLDERS = ['catalog', TABLES_FOLDER, TEMPORARY_FOLDER, LOAD_ERRORS_FOLDER];

/** Each with a last slash. */
export function ownFolders(root: string): string[] {
  return FOLDERS.map((name) => `${root}/${name}/`);
}

/** What the paths of the warehouse's own files begin with. */
export function ownPaths(root: string): string[] {
  return [...ownFolders(root), `${root}/cluster-secret`];
}
