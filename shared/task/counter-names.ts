// Every counter of a profile. This file imports nothing, so that a browser can take it too.

export type CounterUnit = 'rows' | 'bytes' | 'count' | 'ms' | 'ratio' | 'rows/s' | 'bytes/s';

export interface CounterInfo {
  readonly unit: CounterUnit;
  /** Over slices and nodes. A `derived` one is worked out from the others' totals. */
  readonly combine: 'sum' | 'max' | 'derived';
  readonly meaning: string;
}

const combined =
  (combine: CounterInfo['combine']) =>
  (unit: CounterUnit, meaning: string): CounterInfo => ({ unit, combine, meaning });
const [sum, max, derived] = [combined('sum'), combined('max'), combined('derived')];

/** In the order in which they are best shown. */
export const COUNTERS: Readonly<Record<string, CounterInfo>> = {
  RowsProduced: sum('rows', 'Rows that the step or segment passed on'),

  ManifestsRead: sum('count', 'Iceberg manifests that were opened'),
  ManifestsTotal: sum('count', "Manifests in the table's snapshot"),
  FilesRead: sum('count', 'Files of which some rows were read'),
  FilesTotal: sum('count', 'Files in the table'),
  RowGroupsRead: sum('count', 'Row groups of which some rows were read'),
  RowGroupsTotal: sum('count', 'Row groups in the files whose footers were read'),
  NumSegmentTotal: sum('count', "Row groups that nodes judged, after the leader's pruning"),
  NumSegmentFiltered: sum('count', 'Those of them that were skipped whole'),
  ColumnsRead: max('count', 'Columns that the scan gives'),
  ColumnsTotal: max('count', 'Columns in the table'),
  TotalPagesNum: sum('count', 'Pages that were decoded'),
  SkippedPagesNum: sum('count', 'Pages passed over, in the column chunks that were read'),
  CachedPagesNum: sum('count', 'Pages that the cached columns were once decoded from'),
  CachedColumnChunks: sum('count', 'Column chunks that came from the cache'),
  TabletCount: sum('count', 'Buckets of which some rows were read'),
  NumScanners: sum('count', 'Slices that took a morsel of the scan'),

  RowsTotal: sum('rows', 'Rows in the table, less those of plain files that nobody opened'),
  RowsKeyRangeFiltered: sum('rows', 'Skipped by the sort key'),
  RowsStatsFiltered: sum('rows', 'Skipped by partitions and zone maps'),
  RowsBloomFilterFiltered: sum('rows', 'Skipped by Bloom filters'),
  RowsDictFiltered: sum('rows', 'Skipped by dictionaries'),
  RowsBitmapIndexFiltered: sum('rows', 'Skipped by bitmap indexes'),
  RowsConditionsFiltered: derived('rows', 'Skipped by all the indexes together'),
  RowsDelFiltered: sum('rows', 'Deleted, among those that the indexes left'),
  RawRowsRead: sum('rows', 'Left by the indexes and deletes, and read'),
  RowsVectorPredFiltered: sum('rows', "Dropped by the query's own filter"),
  RowsPushedCondFiltered: sum('rows', 'Dropped by join filters'),
  RowsNotReached: sum('rows', 'Not yet judged when the scan was stopped'),
  RowsLazySkipped: sum('rows', "Dropped on the filter's columns, before the others were read"),
  RowsRead: sum('rows', 'Given to the segment, with all their columns'),
  RowsReturned: sum('rows', 'Left after every filter of the scan'),
  RowsReturnedRate: derived('rows/s', "RowsReturned over the scan's wall time"),

  ReadRequests: sum('count', 'Requests to the storage'),
  ReadRetries: sum('count', 'Requests that were made again'),
  BytesRead: sum('bytes', 'From the storage, footers and indexes included'),
  CachedBytes: sum('bytes', 'The stored size of what came from the cache instead'),
  IndexBytesRead: sum('bytes', 'Indexes, Bloom filters and dictionaries that were fetched'),
  CompressedBytesRead: sum('bytes', 'Pages that were fetched, as stored'),
  UncompressedBytesRead: sum('bytes', 'Pages or text that were decoded, once unpacked'),
  BlockSeekCount: sum('count', 'Separate runs of pages that were fetched'),
  TotalReadThroughput: derived('bytes/s', "BytesRead over the scan's wall time"),

  ScanWallTime: max('ms', "Wall time from the scan's opening to its end, on the slowest node"),
  ReaderInitTime: sum('ms', 'Opening the scan and waiting for footers'),
  IOTimer: sum('ms', 'Reads of pages or text, which overlap each other and the slices'),
  DecompressorTimer: sum('ms', 'Decompressing pages'),
  BitmapIndexFilterTimer: sum('ms', 'Combining bitmaps'),
  PredColumnReadTime: sum('ms', "Decoding the filter's columns ahead of the others"),
  VectorPredEvalTime: sum('ms', 'Running the filter alone on those columns'),
  LazyReadTime: sum('ms', 'Decoding the other columns for the rows that passed'),
  OutputColumnTime: sum('ms', 'Decoding morsels whose columns were all read together'),
  IOWaitTime: sum('ms', 'Slices had no morsel, because the scan was still reading'),

  RowsFetched: sum('rows', 'Rows that an attached database sent'),
  KeysSent: sum('count', "Values of joins' keys that it was sent, or their bounds"),
  RemoteWaitTime: sum('ms', 'Connecting to it, and waiting for its rows and parsing them'),

  BuildRows: sum('rows', "Rows in the join's tables: a broadcast counts on each node"),
  BuildTime: sum('ms', 'Wall time of building them'),
  BuildBuckets: sum('count', 'Slots of the hash tables'),
  LoadFactor: derived('ratio', 'BuildRows for each slot'),
  DirectTables: sum('count', 'Tables that are indexed by the key itself'),
  DirectSlots: sum('count', 'Slots of those tables'),
  RankedTables: sum('count', 'Tables that are indexed by the rank of a sparse key'),
  ProbeRows: sum('rows', 'Rows that were looked up'),
  LeftChildRows: sum('rows', 'Rows that a nested loop paired with the build side'),
  JoinPasses: sum('count', 'Parts in which a table too large for memory was built'),
  JoinBlocks: sum('count', 'Those of them that held only some rows of a bucket'),
  BitmapFilters: max('count', 'Join filters that are a bitmap of dense integers'),
  HashSetFilters: max('count', "Join filters that are a set of the keys' hashes"),
  BloomFilters: max('count', 'Join filters that are a Bloom filter'),
  FilterKeys: max('rows', 'Keys in the join filters, repeats included, on the node with most'),

  InputRows: sum('rows', 'Rows that were aggregated'),
  Groups: sum('rows', 'Groups that were made: a partial step may make one several times'),
  PartialReduction: derived('ratio', 'InputRows for each group that a partial step passed on'),
  HashBuckets: sum('count', "Slots of the slices' group tables"),
  CodeTables: sum(
    'count',
    "Group tables in which rows find their group by its keys' codes, unhashed",
  ),
  TablesGivenUp: sum(
    'count',
    'Times that a slice dropped its table, as it could not hold all the keys',
  ),
  HTResize: sum('count', 'Times that a group table grew'),
  PartitionsCreated: sum('count', 'Runs of buckets that were each merged by one slice'),
  PartitionsSplit: sum('count', 'Buckets that were too large for memory, and were cut finer'),

  SortDataSize: sum('bytes', 'Rows that were sorted'),
  InitialRunsCreated: sum('count', 'Sorted runs'),
  TotalMergesPerformed: sum('count', 'Merges of runs on the nodes'),
  WindowPartitions: sum('count', "The window's partitions"),
  Rounds: sum('count', 'Rounds of a recursion'),

  NumSentRows: sum('rows', 'Rows that the sink took'),
  SavedBytes: sum('bytes', 'Their size, as kept for later streams'),
  BytesSent: sum('bytes', 'Arrow messages to other nodes, or to the leader'),
  LocalBytesSent: sum('bytes', 'Rows of an exchange between nodes that stayed on their own'),
  SerializeBatchTime: sum('ms', 'Encoding those messages'),
  SendersBlockedTotalTimer: sum('ms', 'Slices were paused, because their output was not taken'),
  BytesReceived: sum('bytes', 'Arrow messages from nodes'),
  FirstBatchArrivalWaitTime: max('ms', 'The longest wait for the first message of a sender'),
  DataArrivalWaitTime: sum('ms', 'Waits for messages, over all senders'),

  FilesWritten: sum('count', 'Files that the sink wrote'),
  BytesWritten: sum('bytes', 'Their size'),
  RemoteInserts: sum('count', 'Statements that carried rows to an attached database'),
  RemoteBytesSent: sum('bytes', 'The size of those rows'),
  TupleConvertTime: sum('ms', "Encoding rows in the files' or the database's format"),
  ResultSendTime: sum('ms', 'Writes to the storage or the database, which overlap the slices'),

  SpilledRows: sum('rows', 'Rows that went to disk'),
  SpilledBytes: sum('bytes', 'Their size there'),
  BlocksCreated: sum('count', 'Spill files'),
  TotalReadBlockTime: sum('ms', 'Reading spill files back'),

  Active: sum('ms', 'Slices ran the segment'),
  SliceWaitTime: sum('ms', 'The segment was ready to run, and waited for a slice'),
  PeakMemoryUsage: max('bytes', "Its join tables and its slices' peaks, on the fullest node"),
  MemoryLimit: max('bytes', 'The most that the query may hold on a node'),
  CumulativeAllocationBytes: sum('bytes', "All that the segment's slices took from the pool"),
  PeakReservation: max('bytes', "The query's peak so far in the pool of the fullest node"),
  ReservationLimit: max('bytes', 'What admission set aside for the query on each node'),
};

/** The stages that drop a scan's rows, in order. With `RowsReturned` they add up to `RowsTotal`. */
export const FUNNEL = [
  'RowsKeyRangeFiltered',
  'RowsStatsFiltered',
  'RowsBloomFilterFiltered',
  'RowsDictFiltered',
  'RowsBitmapIndexFiltered',
  'RowsDelFiltered',
  'RowsNotReached',
  'RowsVectorPredFiltered',
  'RowsPushedCondFiltered',
] as const;

const INDEX_STAGES = FUNNEL.slice(0, FUNNEL.indexOf('RowsDelFiltered'));

/** A step's totals, and the `derived` counters that they give. */
export function withDerived(totals: Readonly<Record<string, number>>): Record<string, number> {
  const all = { ...totals };
  const divide = (name: string, part: string, whole: string, scale = 1) => {
    if (part in totals && totals[whole] > 0) all[name] = (totals[part] / totals[whole]) * scale;
  };
  const stages = INDEX_STAGES.filter((name) => name in totals);
  if (stages.length > 0) {
    all.RowsConditionsFiltered = stages.reduce((rows, name) => rows + totals[name], 0);
  }
  divide('RowsReturnedRate', 'RowsReturned', 'ScanWallTime', 1000);
  divide('TotalReadThroughput', 'BytesRead', 'ScanWallTime', 1000);
  divide('LoadFactor', 'BuildRows', 'BuildBuckets');
  if (!('PartitionsCreated' in totals)) divide('PartialReduction', 'InputRows', 'Groups');
  return all;
}
