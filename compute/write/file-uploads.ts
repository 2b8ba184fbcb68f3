import { checkInside } from '../../shared/storage/fence.ts';
import { removeQuietly } from '../../shared/storage/remove-quietly.ts';
import type { Access } from '../../shared/storage/storage.ts';
import type { Upload } from '../../shared/storage/writable.ts';
import { writableStorageFor } from '../../shared/storage/writable-for.ts';
import { numberedPath } from '../../shared/task/numbered-path.ts';
import type { Counters } from '../../shared/task/stream-report.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import type { Destination, WrittenFile } from '../../shared/task/write-spec.ts';
import type { FilePart } from './file-part.ts';

interface Underway {
  readonly path: string;
  readonly upload: Upload;
  size: number;
  /** Settles when all its parts so far are stored. */
  stored: Promise<void>;
}

/** Stores the files that the slices of one segment encode. Slices never wait for storage. */
export class FileUploads {
  readonly files: WrittenFile[] = [];
  private readonly timers: Counters = {};
  private readonly underway = new Map<string, Underway>();

  /**
   * @param query marks the files, for the leader to find if this node is lost.
   * @param nextNumber gives one that no other file of the stream has, on any node.
   */
  constructor(
    private readonly to: Destination,
    private readonly query: string,
    private readonly access: Access,
    private readonly nextNumber: () => number,
  ) {}

  /** Resolves when the part no longer holds memory. */
  add(part: FilePart): Promise<void> {
    const file = this.underway.get(part.id) ?? this.begin(part);
    file.stored = file.stored.then(async () => {
      const started = startTimer();
      await this.store(file, part);
      addTime(this.timers, 'ResultSendTime', started);
    });
    return file.stored;
  }

  counters(): Counters {
    const BytesWritten = this.files.reduce((sum, file) => sum + file.size, 0);
    return { FilesWritten: this.files.length, BytesWritten, ...this.timers };
  }

  async settled(): Promise<void> {
    await Promise.allSettled([...this.underway.values()].map((file) => file.stored));
  }

  /** The stream has failed, and nobody will hear of its files. */
  async discard(): Promise<void> {
    await this.settled();
    await Promise.all([...this.underway.values()].map((file) => file.upload.abort()));
    const named = this.files.splice(0).filter(({ draft }) => !draft);
    await removeQuietly(named, this.access.secrets);
  }

  private async store(file: Underway, part: FilePart): Promise<void> {
    const { path, upload } = file;
    await upload.append([part.bytes]);
    file.size += part.bytes.length;
    if (!part.end) return;
    const { group, partition } = part.place;
    const written = { path, size: file.size, group, partition, ...part.end };
    if ('folder' in this.to) {
      await upload.finish();
      this.underway.delete(part.id);
      this.files.push(written);
    } else {
      // Another run of the query would use the same name, so it is the leader's to give.
      this.files.push({ ...written, draft: await upload.suspend() });
    }
  }

  private begin(part: FilePart): Underway {
    const path = this.pathOf(part);
    checkInside(this.access.confinement?.write, [path]);
    const upload = writableStorageFor(path, this.access).create(path, this.query);
    const file = { path, upload, size: 0, stored: Promise.resolve() };
    this.underway.set(part.id, file);
    return file;
  }

  private pathOf({ id, place }: FilePart): string {
    const { to } = this;
    if ('folder' in to) return `${to.folder}/${this.query}-${id}.parquet`;
    if ('file' in to) return to.file;
    return typeof place.group === 'number'
      ? numberedPath(to, place.folders, place.group, place.part)
      : numberedPath(to, '', this.nextNumber(), 0);
  }
}
