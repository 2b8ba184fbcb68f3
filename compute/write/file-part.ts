import type { FileGroup, WrittenFile } from '../../shared/task/write-spec.ts';

/** Where a file belongs among those of its target. */
export interface FilePlace {
  /** Undefined where rows are written as they come, by whichever slice has them. */
  readonly group: FileGroup | undefined;
  readonly partition?: WrittenFile['partition'];
  /** The same as Hive folders, each with its slash. A table's files lie in none. */
  readonly folders: string;
  /** How many files of this group and these folders were filled before it. */
  readonly part: number;
}

/** The next bytes of a file, from the slice that encodes it to the thread that stores it. */
export interface FilePart {
  readonly kind: 'file';
  /** Random. */
  readonly id: string;
  readonly place: FilePlace;
  readonly bytes: Uint8Array;
  /** What it counts for in the job's unread output. */
  readonly weight: number;
  /** Set on the last part. */
  readonly end?: Pick<WrittenFile, 'rows' | 'metrics'>;
}
