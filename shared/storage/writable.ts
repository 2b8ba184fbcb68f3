export interface StoredEntry {
  readonly path: string;
  readonly size: number;
  readonly modifiedMs: number;
}

/** A file that is being written, in order. Each call waits for the one before to settle. */
export interface Upload {
  /** Resolves when there is room for more. The pieces are the upload's from then on. */
  append(pieces: readonly Uint8Array[]): Promise<void>;
  /** The file is whole and durable on return, and so is its name. */
  finish(): Promise<void>;
  /** Removes what it can of an unfinished file, and never throws. */
  abort(): Promise<void>;
}

/** A folder or a bucket. Paths are absolute, and every failure is a `ShoalError` that names one. */
export interface WritableStorage {
  /** Makes the folders above it. It replaces a file of that name only when it finishes. */
  create(path: string): Upload;
  put(path: string, bytes: Uint8Array): Promise<void>;
  /** Atomic and durable; false if the name is taken. After a failure the file may exist or not. */
  putIfAbsent(path: string, bytes: Uint8Array): Promise<boolean>;
  get(path: string): Promise<Uint8Array | undefined>;
  /** Every file under a folder, at any depth, in the order of their paths. Links are not followed. */
  walk(folder: string): AsyncIterable<StoredEntry>;
  /** Those that are gone already are no error. */
  remove(paths: readonly string[]): Promise<void>;
  /** With all that is in it. Links are not followed. */
  removeFolder(folder: string): Promise<void>;
}
