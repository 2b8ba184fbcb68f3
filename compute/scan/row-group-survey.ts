import type { Chunk } from '../../shared/formats/parquet/footer.ts';
import { guessPages } from '../../shared/formats/parquet/page-index.ts';
import { countRows, type RowRanges } from '../../shared/formats/parquet/row-ranges.ts';
import { rangesThatMayMatch } from '../../shared/pruning/page-ranges.ts';
import {
  isLookUp,
  mayMatch,
  type Predicate,
  type Test,
  testsIn,
} from '../../shared/pruning/predicate.ts';
import type { Members } from '../../shared/pruning/zone.ts';
import { compareDatums } from '../../shared/types/compare.ts';
import { MOST_OF_A_PART } from './chunk-reads.ts';
import type { GuideReader } from './guide-reader.ts';
import type { Odds, Stakes } from './odds.ts';
import type { FlatColumn, RowGroup } from './row-group.ts';

/** At 1% of false positives each, more values than this nearly always find one. */
const MAX_BLOOM_PROBES = 256;
/** Dictionaries are decoded on the main thread. */
const MAX_DICTIONARY_BYTES = 128 << 10;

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
    isLookUp(test) && guides.codedPages === Infinity && bytes > 0 && bytes <= MAX_DICTIONARY_BYTES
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

/** Asks a row group's guides which of its rows may satisfy a predicate. */
export class RowGroupSurvey {
  private readonly questions: readonly Question[];

  /** `stakes` are those of a try at skipping the row group's `bytes`. */
  constructor(
    private readonly group: RowGroup,
    private readonly predicate: Predicate,
    private readonly guides: GuideReader,
    private readonly stakes: Omit<Stakes, 'isPromising'> & { readonly bytes: number },
  ) {
    this.questions = testsIn(predicate).flatMap((test) => {
      const flat = group.guided(test.term.column);
      return flat ? { ...flat, test } : [];
    });
  }

  /** If Bloom filters or dictionaries rule out the row group, the counter that its rows go to. */
  async ruleOut(odds: Odds): Promise<string | undefined> {
    const { group, guides, stakes } = this;
    const asked = [BLOOM_FILTER, DICTIONARY].map((lookup) => {
      const isCheap = (it: Question) => (lookup.bytes(it) ?? Infinity) <= stakes.bytes / 2;
      return { lookup, questions: this.questions.filter(isCheap) };
    });
    if (asked.every(({ questions }) => questions.length === 0)) return undefined;
    const isPromising = asked.some(({ lookup, questions }) =>
      questions.some((question) => lookup.isPromising(question, group)),
    );
    if (!odds.favour({ ...stakes, isPromising })) return undefined;

    const answers = await Promise.all(
      asked.map(({ lookup, questions }) => byColumn(questions, (it) => lookup.read(it, guides))),
    );
    // The last try has both kinds, which may each answer one arm of an OR.
    const decisive = answers.findIndex((_, last) => {
      const membersOf = (column: number) => answers[last].get(column) ?? answers[0].get(column);
      return !mayMatch(this.predicate, (at) => ({ ...group.zoneOf(at), members: membersOf(at) }));
    });
    odds.record(decisive >= 0);
    return asked[decisive]?.lookup.counter;
  }

  /**
   * The rows that the page index leaves; undefined if that is most of them. The page maps of
   * `others` are fetched on the same trip.
   */
  async narrow(odds: Odds, others: readonly number[]): Promise<RowRanges | undefined> {
    const { group, guides } = this;
    const questions = this.questions.filter(({ chunk }) => chunk.guides.columnIndex);
    const isPromising = questions.some((question) => promisesFewPages(question, group));
    if (questions.length === 0 || !odds.favour({ ...this.stakes, isPromising })) return undefined;

    const [pages] = await Promise.all([
      byColumn(questions, (question) => guides.pageZones(question)),
      this.stakes.isRemote && guides.pageMapsOf(others),
    ]);
    const ranges = rangesThatMayMatch(this.predicate, group.rows, (column) => pages.get(column));
    const paid = countRows(ranges) <= group.rows * MOST_OF_A_PART;
    odds.record(paid);
    return paid ? ranges : undefined;
  }
}

async function byColumn<T>(questions: readonly Question[], read: (it: Question) => Promise<T>) {
  const distinct = new Map(questions.map((question) => [question.test.term.column, question]));
  const reads = [...distinct].map(async ([column, it]) => [column, await read(it)] as const);
  return new Map(await Promise.all(reads));
}
