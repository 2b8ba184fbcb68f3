import { hash } from 'node:crypto';
import { serialize } from 'node:v8';
import type { ParquetSplit } from '../../shared/formats/parquet/scan-spec.ts';
import { ALWAYS, type Predicate, testsIn, undecided } from '../../shared/pruning/predicate.ts';
import type { Deletes } from './deletes.ts';
import type { GuideCache } from './guide-reader.ts';
import { type RowGroup, rowsKeyOf } from './row-group.ts';
import { hasFineGuides, type RowGroupSurvey } from './row-group-survey.ts';
import { type Shortlist, WantedRows } from './wanted-rows.ts';

/**
 * Asks a table's indexes and deletes which rows of a row group a query's own filter may want, whether
 * or not its columns are cached. A repeat of the query finds their verdicts waiting.
 */
export class Shortlists {
  /** Empty if no index can judge the filter. */
  private readonly filterKey: string;

  constructor(
    private readonly filter: Predicate,
    columnKeys: readonly string[],
    private readonly deletes: Deletes,
    private readonly shelf: GuideCache['shortlists'] | undefined,
  ) {
    const tested = testsIn(filter).map(({ term }) => columnKeys[term.column]);
    this.filterKey = tested.length > 0 ? hash('sha1', serialize([filter, tested]), 'base64') : '';
  }

  known(split: ParquetSplit): Shortlist | undefined {
    const isPossible = this.filterKey !== '' || split.file.member?.deletes;
    return isPossible ? this.shelf?.get(this.keyOf(split)) : undefined;
  }

  /** False if it is plain that every row would be listed. */
  mayNarrow(group: RowGroup): boolean {
    return Boolean(group.split.file.member?.deletes) || hasFineGuides(group, this.openIn(group));
  }

  async make(group: RowGroup, surveyOf: (open: Predicate) => RowGroupSurvey): Promise<Shortlist> {
    const wanted = new WantedRows(group.rows, {});
    const open = this.openIn(group);
    if (open !== ALWAYS) {
      const survey = surveyOf(open);
      await survey.narrow(wanted);
      if (wanted.count > 0) await survey.pinpoint(wanted);
    }
    const deletes = group.split.file.member?.deletes;
    if (deletes && wanted.count > 0) {
      wanted.keepOnly(await this.deletes.liveRows(group, deletes), 'RowsDelFiltered');
    }
    if (this.filterKey !== '' || deletes) this.shelf?.set(this.keyOf(group.split), wanted);
    return wanted;
  }

  private openIn(group: RowGroup): Predicate {
    return this.filterKey === '' ? ALWAYS : undecided(this.filter, group.zoneOf);
  }

  private keyOf(split: ParquetSplit): string {
    const { trusted, member } = split.file;
    return `${trusted ? this.filterKey : ''} ${member?.deletes?.id} ${rowsKeyOf(split)}`;
  }
}
