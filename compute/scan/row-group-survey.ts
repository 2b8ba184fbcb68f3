import type { Chunk } from '../../shared/formats/parquet/footer.ts';
import { guessPages } from '../../shared/formats/parquet/page-index.ts';
import { countRows } from '../../shared/formats/parquet/row-ranges.ts';
import { rangesByBitmaps, suitsBitmaps } from '../../shared/pruning/bitmap-ranges.ts';
import { rangesThatMayMatch } from '../../shared/pruning/page-ranges.ts';
import {
  isLookUp,
  mayMatch,
  type Predicate,
  type Test,
  testsIn,
} from '../../shared/pruning/predicate.ts';
import { allRows } from '../../shared/pruning/range-sets.ts';
import type { Members } from '../../shared/pruning/zone.ts';
import { addTime, startTimer } from '../../shared/task/timers.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import { MOST_OF_A_PART } from './chunk-reads.ts';
import type { GuideReader } from './guide-reader.ts';
import type { Odds, Stakes } from './odds.ts';
import type { FlatColumn, RowGroup } from './row-group.ts';
import type { WantedRows } from './wanted-rows.ts';

/** At 1% of false positives each, more values than this nearly always find one. */
const MAX_BLOOM_PROBES = 256;
/** Dictionaries are decoded on the main thread. */
const MAX_DICTIONARY_BYTES = 128 << 10;
/** With fewer, a chunk's pages know little more than its statistics. */
const MIN_FINE_PAGES = 3;

/** A test that the row group's statistics leave open, and the chunk that it is about. */
interface Question extends FlatColumn {
  readonly test: Test;
}

/** A guide that can tell that a chunk lacks some values. */
interface Lookup {
  readonly counter: string;
  /** What it would take to answer; undefined if it cannot. */
  bytes(question: Question): number | undefined;
  isPromising(question: Question, group: RowGroup): boolean;
  read(question: Question, guides: GuideReader): Promise<Members | undefined>;
}

const BLOOM_FILTER: Lookup = {
  counter: 'RowsBloomFilterFiltered',
  bytes: ({ test, chunk }) =>
    isLookUp(test) && test.values.length <= MAX_BLOOM_PROBES
      ? chunk.guides.bloomFilter?.bytes
      : undefined,
  // A column that has many values is unlikely to have a given one in every row group.
  isPromising: ({ chunk }, { rows }) =>
    chunk.guides.codedPages !== Infinity || (chunk.guides.bloomFilter?.bytes ?? 0) >= rows / 16,
  read: (question, guides) => guides.bloomFilter(question),
};

const DICTIONARY: Lookup = {
  counter: 'RowsDictFiltered',
  bytes: ({ test, chunk: { guides, dictionaryBytes: bytes } }) =>
    isLookUp(test) &&
    !guides.bitmapIndex &&
    guides.codedPages === Infinity &&
    bytes > 0 &&
    bytes <= MAX_DICTIONARY_BYTES
      ? bytes
      : undefined,
  isPromising: (question, group) =>
    group.neighbourOf(question)?.dictionaryBytes !== question.chunk.dictionaryBytes,
  read: (question, guides) => guides.dictionary(question),
};

/** Row groups that share no values suggest that pages do not either. */
function liesApart({ statistics: a }: Chunk, { statistics: b }: Chunk): boolean {
  return [a, b].some(({ max }, at) => {
    const { min } = at === 0 ? b : a;
    return max !== undefined && min !== undefined && compareDatums(max, min) <= 0;
  });
}

function promisesFewPages(question: Question, group: RowGroup): boolean {
  const { test, chunk } = question;
  if (test.kind === 'in' && test.values.length > guessPages(chunk) * MOST_OF_A_PART) return false;
  const neighbour = group.neighbourOf(question);
  return !neighbour || liesApart(chunk, neighbour);
}

function questionsOn(group: RowGroup, predicate: Predicate): Question[] {
  return testsIn(predicate).flatMap((test) => {
    const flat = group.guided(test.term.column);
    return flat ? { ...flat, test } : [];
  });
}

function hasBitmaps({ test, chunk }: Question): boolean {
  return chunk.guides.bitmapIndex !== undefined && suitsBitmaps(test);
}

/** Whether a guide that is worth asking about cached rows may know more than the statistics. */
export function hasFineGuides(group: RowGroup, predicate: Predicate): boolean {
  return questionsOn(group, predicate).some(
    (it) => hasBitmaps(it) || BLOOM_FILTER.bytes(it) || isFinelyPaged(it, group),
  );
}

/** The sort key is left out, since a search of its cached values does better. */
function isFinelyPaged(question: Question, group: RowGroup): boolean {
  const { test, chunk } = question;
  const hasPages = test.term.column !== group.sortKey && guessPages(chunk) >= MIN_FINE_PAGES;
  return hasPages && promisesFewPages(question, group);
}

interface SurveySetting {
  readonly guides: GuideReader;
  readonly odds: Readonly<Record<'lookups' | 'pages', Odds>>;
  /** Those of a try at skipping the `bytes` of the `missing` columns. */
  readonly stakes: Omit<Stakes, 'isPromising'> & { readonly bytes: number };
  readonly missing: readonly number[];
}

/** Asks a row group's guides which of its rows may satisfy a predicate. */
export class RowGroupSurvey {
  private readonly questions: readonly Question[];

  constructor(
    private readonly group: RowGroup,
    private readonly predicate: Predicate,
    private readonly setting: SurveySetting,
  ) {
    this.questions = questionsOn(group, predicate);
  }

  /** By Bloom filters, dictionaries and the page index. */
  async narrow(wanted: WantedRows): Promise<void> {
    const ruledOutBy = await this.ruleOut();
    if (ruledOutBy) wanted.keepOnly(allRows(0), ruledOutBy);
    else await this.skipPages(wanted);
  }

  /** By bitmap indexes. They were made to be used, so they are asked whatever the odds. */
  async pinpoint(wanted: WantedRows): Promise<void> {
    const { guides } = this.setting;
    const questions = this.questions.filter(hasBitmaps);
    if (questions.length === 0) return;
    const indexes = await byColumn(questions, (question) => guides.bitmapIndex(question));
    const started = startTimer();
    const ranges = rangesByBitmaps(this.predicate, this.group.rows, (at) => indexes.get(at));
    wanted.keepOnly(ranges, 'RowsBitmapIndexFiltered');
    addTime(guides.counters, 'BitmapIndexFilterTimer', started);
  }

  /** If Bloom filters or dictionaries rule out the row group, the counter that its rows go to. */
  private async ruleOut(): Promise<string | undefined> {
    const { group } = this;
    const { guides, stakes, odds } = this.setting;
    // A table has Bloom filters where someone asked for them.
    const isIndex = (lookup: Lookup) => lookup === BLOOM_FILTER && group.split.file.member;
    const asked = [BLOOM_FILTER, DICTIONARY].map((lookup) => {
      const mostBytes = isIndex(lookup) ? group.file.size : stakes.bytes / 2;
      const isCheap = (it: Question) => (lookup.bytes(it) ?? Infinity) <= mostBytes;
      return { lookup, questions: this.questions.filter(isCheap) };
    });
    const used = asked.filter(({ questions }) => questions.length > 0);
    if (used.length === 0) return undefined;
    const isPromising = used.some(({ lookup, questions }) =>
      questions.some((question) => lookup.isPromising(question, group)),
    );
    const isRemote = stakes.isRemote && !isIndex(used[0].lookup);
    if (!odds.lookups.favour({ ...stakes, isRemote, isPromising })) return undefined;

    const answers = await Promise.all(
      asked.map(({ lookup, questions }) => byColumn(questions, (it) => lookup.read(it, guides))),
    );
    // The last try has both kinds, which may each answer one arm of an OR.
    const decisive = answers.findIndex((_, last) => {
      const membersOf = (column: number) => answers[last].get(column) ?? answers[0].get(column);
      return !mayMatch(this.predicate, (at) => ({ ...group.zoneOf(at), members: membersOf(at) }));
    });
    odds.lookups.record(decisive >= 0);
    return asked[decisive]?.lookup.counter;
  }

  /** Drops nothing unless that is most rows. The missing columns' page maps come on the same trip. */
  private async skipPages(wanted: WantedRows): Promise<void> {
    const { group, predicate } = this;
    const { guides, stakes, odds, missing } = this.setting;
    const { rows, sortKey } = group;
    const questions = this.questions.filter(({ chunk }) => chunk.guides.columnIndex);
    const isPromising = questions.some((question) => promisesFewPages(question, group));
    if (questions.length === 0 || !odds.pages.favour({ ...stakes, isPromising })) return;

    const [pages] = await Promise.all([
      byColumn(questions, (question) => guides.pageZones(question)),
      stakes.isRemote && guides.pageMapsOf(missing),
    ]);
    const ranges = rangesThatMayMatch(predicate, rows, (column) => pages.get(column));
    const paid = countRows(ranges) <= rows * MOST_OF_A_PART;
    odds.pages.record(paid);
    if (!paid) return;
    if (sortKey !== undefined && pages.has(sortKey)) {
      const keyPages = (column: number) => (column === sortKey ? pages.get(column) : undefined);
      const byKey = pages.size > 1 ? rangesThatMayMatch(predicate, rows, keyPages) : ranges;
      wanted.keepOnly(byKey, 'RowsKeyRangeFiltered');
    }
    wanted.keepOnly(ranges, 'RowsStatsFiltered');
  }
}

async function byColumn<T>(questions: readonly Question[], read: (it: Question) => Promise<T>) {
  const distinct = new Map(questions.map((question) => [question.test.term.column, question]));
  const reads = [...distinct].map(async ([column, it]) => [column, await read(it)] as const);
  return new Map(await Promise.all(reads));
}
