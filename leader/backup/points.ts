import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { BACKUP_LABEL } from '../catalog/first-entry.ts';
import { entryPath } from '../catalog/log-file.ts';
import { decodePoint, encodePoint, type RestorePoint } from './format.ts';
import { filesUnder, type Place } from './place.ts';

const FOLDER = 'points';
const FILE_NAME = /\/points\/(\d{10})\.jsonl$/;
/** Keeps a number taken, or a slow backup could add a point below those that came after it. */
const RETIRED = Buffer.from('retired\n');

export interface NumberedPoint extends RestorePoint {
  readonly number: number;
}

/** A backup's restore points, numbered from 1. To add one is to be the first to create its file. */
export class Points {
  constructor(readonly place: Place) {}

  /** The numbers of those that can be restored, ascending, and the first that is free. */
  async list(): Promise<{ numbers: number[]; next: number }> {
    const all = [...(await filesUnder(this.place, FOLDER)).values()].flatMap(({ path, size }) => {
      const match = FILE_NAME.exec(path);
      return match ? [{ number: Number(match[1]), isRetired: size === RETIRED.length }] : [];
    });
    const numbers = all.filter(({ isRetired }) => !isRetired).map(({ number }) => number);
    return { numbers, next: (all.at(-1)?.number ?? 0) + 1 };
  }

  /** Never none. */
  async restorable(): Promise<number[]> {
    const { numbers } = await this.list();
    if (numbers.length > 0) return numbers;
    const { root, storage } = this.place;
    if (await storage.get(`${root}/${BACKUP_LABEL}`)) {
      throw new ShoalError('undefinedFile', `no backup to "${root}" has finished`, {
        hint: 'Run shoal backup again, and it goes on from where it was.',
      });
    }
    const isWarehouse = await storage.get(entryPath(root, 0));
    const hint = isWarehouse
      ? 'It is a warehouse, which opens as it is with --data.'
      : 'Give the path that shoal backup had as --to.';
    throw new ShoalError('undefinedFile', `there is no backup in "${root}"`, { hint });
  }

  /** Undefined if it has been retired. */
  async read(number: number): Promise<NumberedPoint | undefined> {
    const path = this.pathOf(number);
    const bytes = await this.place.storage.get(path);
    if (!bytes || RETIRED.equals(bytes)) return undefined;
    return { ...decodePoint(bytes, path), number };
  }

  /** The one that was asked for, or else the newest. */
  async choose(wanted: number | undefined): Promise<NumberedPoint> {
    const numbers = await this.restorable();
    const number = wanted ?? numbers[numbers.length - 1];
    const point = await this.read(number);
    if (point) return point;
    const message = `the backup in "${this.place.root}" has no restore point ${number}`;
    throw new ShoalError('undefinedObject', message, { hint: '--list shows those that it has.' });
  }

  /** False if another backup has taken that number. */
  add({ number, ...point }: NumberedPoint): Promise<boolean> {
    return this.place.storage.putIfAbsent(this.pathOf(number), encodePoint(point));
  }

  retire(number: number): Promise<void> {
    return this.place.storage.put(this.pathOf(number), RETIRED);
  }

  private pathOf(number: number): string {
    return `${this.place.root}/${FOLDER}/${String(number).padStart(10, '0')}.jsonl`;
  }
}
