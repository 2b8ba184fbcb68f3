export interface StoredEntry {
  readonly path: string;
  readonly size: number;
  readonly modifiedMs: number;
}

/** A file that is whole and durable, and not yet to be seen under its name. */
export interface Draft {
  /** A hidden file's path, or the id of a multipart upload. */
  readonly id: string;
  readonly etags: readonly string[];
  readonly size: number;
}

/** A file that is being written, in order. Each call waits for the one before to settle. */
export interface Upload {
  /** Resolves when there is room for more. The pieces are the upload's from then on. */
  append(pieces: readonly Uint8Array[]): Promise<void>;
  /** The file is whole and durable on return, and so is its name. */
  finish(): Promise<void>;
  /** In place of `finish`, which any process can then call through `resume`. */
  suspend(): Promise<Draft>;
  /** Removes what it can of an unfinished file, and never throws. */
  abort(): Promise<void>;
}

/** A folder or a bucket. Paths are absolute, and every failure is a `ShoalError` that names one. */
export interface WritableStorage {
  /** Makes the folders above it. It replaces a file of that name only when it finishes. */
  create(path: string, writer?: string): Upload;
  resume(path: string, draft: Draft): Pick<Upload, 'finish' | 'abort'>;
  put(path: string, bytes: Uint8Array): Promise<void>;
  /** Atomic and durable; false if the name is taken. After a failure the file may exist or not. */
  putIfAbsent(path: string, bytes: Uint8Array): Promise<boolean>;
  get(path: string): Promise<Uint8Array | undefined>;
  /** Every file under a folder, at any depth, in the order of their paths. Links are not followed. */
  walk(folder: string): AsyncIterable<StoredEntry>;
  /** Those that are gone already are no error. */
  remove(paths: readonly string[]): Promise<void>;
  /** Removes the files whose names begin with `writer`, and those of its drafts that can be listed. */
  removeWrittenBy(writer: string, folder: string, isDeep: boolean): Promise<void>;
  /** With all that is in it. Links are not followed. */
  removeFolder(folder: string): Promise<void>;
}
