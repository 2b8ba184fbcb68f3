import { hash } from 'node:crypto';
import { serialize } from 'node:v8';
import { ALWAYS, type Predicate, testsIn, undecided } from '../../shared/pruning/predicate.ts';
import type { Deletes } from './deletes.ts';
import type { GuideCache } from './guide-reader.ts';
import { type RowGroup, rowsKeyOf } from './row-group.ts';
import { hasFineGuides, type RowGroupSurvey } from './row-group-survey.ts';
import { type Shortlist, WantedRows } from './wanted-rows.ts';

type Place = Pick<RowGroup, 'split' | 'footer' | 'sources'>;

/** Whether the table asked for these rows to be sorted, or for an index on one of the columns. */
function isTuned({ split, footer, sources }: Place, columns: readonly number[]): boolean {
  if (split.file.member?.sortKey !== undefined) return true;
  return columns.some((column) => {
    const source = sources[column];
    if (source.kind !== 'stored') return false;
    const { guides } = footer.rowGroups[split.rowGroup].chunkOf(source.field);
    return guides.bloomFilter ?? guides.bitmapIndex;
  });
}

/**
 * Asks a table's deletes and declared indexes which rows of a row group a query's own filter may want,
 * whether or not its columns are cached. A repeat of the query finds their verdicts waiting. Without
 * a sort key or an index, only the deletes are asked: nothing that is kept depends on a filter.
 */
export class Shortlists {
  private readonly tested: readonly number[];
  private filterKey: string | undefined;

  constructor(
    private readonly filter: Predicate,
    private readonly columnKeys: readonly string[],
    private readonly deletes: Deletes,
    private readonly shelf: GuideCache['shortlists'] | undefined,
  ) {
    this.tested = testsIn(filter).map(({ term }) => term.column);
  }

  /** Whether this row group's shortlist takes the filter into account. */
  judges(place: Place): boolean {
    return this.tested.length > 0 && place.split.file.trusted && isTuned(place, this.tested);
  }

  known(place: Place): Shortlist | undefined {
    const key = this.keyOf(place);
    return key === undefined ? undefined : this.shelf?.get(key);
  }

  /** False if it is plain that every row would be listed. */
  mayNarrow(group: RowGroup): boolean {
    if (group.split.file.member?.deletes) return true;
    return this.judges(group) && hasFineGuides(group, undecided(this.filter, group.zoneOf));
  }

  async make(group: RowGroup, surveyOf: (open: Predicate) => RowGroupSurvey): Promise<Shortlist> {
    const wanted = new WantedRows(group.rows, {});
    const open = this.judges(group) ? undecided(this.filter, group.zoneOf) : ALWAYS;
    if (open !== ALWAYS) {
      const survey = surveyOf(open);
      await survey.narrow(wanted);
      if (wanted.count > 0) await survey.pinpoint(wanted);
    }
    const deletes = group.split.file.member?.deletes;
    if (deletes && wanted.count > 0) {
      wanted.keepOnly(await this.deletes.liveRows(group, deletes), 'RowsDelFiltered');
    }
    const key = this.keyOf(group);
    if (key !== undefined) this.shelf?.set(key, wanted);
    return wanted;
  }

  /** Undefined if there is nothing to ask. */
  private keyOf(place: Place): string | undefined {
    const deletes = place.split.file.member?.deletes;
    if (!this.judges(place)) return deletes && ` ${deletes.id} ${rowsKeyOf(place.split)}`;
    this.filterKey ??= hash(
      'sha1',
      serialize([this.filter, this.tested.map((at) => this.columnKeys[at])]),
      'base64',
    );
    return `${this.filterKey} ${deletes?.id} ${rowsKeyOf(place.split)}`;
  }
}
