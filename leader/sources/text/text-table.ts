import type {
  Origin,
  TextFile,
  TextScanSpec,
  TextSplit,
} from '../../../shared/formats/text/scan-spec.ts';
import { isPacked } from '../../../shared/formats/text/unpack.ts';
import { mayMatch } from '../../../shared/pruning/predicate.ts';
import { UNKNOWN_ZONE, zoneOfValue } from '../../../shared/pruning/zone.ts';
import type { ListedFile } from '../../../shared/storage/storage.ts';
import { containsRange, rangeOfType, SAFE_RANGE } from '../../../shared/types/range.ts';
import type { ScanPlan, ScanRequest, SourceColumn, TableSource } from '../../plan/table-source.ts';
import type { PartitionColumn } from '../hive-partitions.ts';
import { partitionTest } from '../partition-filter.ts';
import { pathColumns } from '../path-columns.ts';
import type { ReadOptions } from '../read-options.ts';
import { meanSize, partitionStatistics } from '../table-statistics.ts';
import { predicateOf } from '../to-predicate.ts';
import type { FileShape, SampledColumn } from './sampler.ts';

export interface TextMember
  extends ListedFile,
    FileShape,
    Pick<TextFile, 'compression' | 'encoding'> {
  /** An estimate. */
  readonly rows: number;
}

/** What queries have learned of a sample's files, and share. */
export interface Trust {
  /** False once a boundary could not be proved, or a number was larger than the sample's. */
  mayGuess: boolean;
}

/** Some CSV or JSON files as one table. */
export class TextTable implements TableSource {
  readonly rowCount: number;
  private readonly stored: ReadonlyMap<string, number>;
  private readonly partitions: ReadonlyMap<string, PartitionColumn>;
  private described: readonly SourceColumn[];
  /** A query keeps to its own view, whatever others learn meanwhile. */
  private mayGuess: boolean;

  constructor(
    readonly name: string,
    private readonly members: readonly TextMember[],
    private readonly sampled: readonly SampledColumn[],
    options: ReadOptions,
    private readonly trust: Trust,
  ) {
    const stored = sampled.map(({ name, reading }) => ({ name, type: reading.type }));
    const partitions = pathColumns(
      members.map((member) => member.name),
      stored,
      options,
    );
    this.rowCount = members.reduce((rows, member) => rows + member.rows, 0);
    this.stored = new Map(sampled.map(({ name }, index) => [name, index]));
    this.partitions = new Map(partitions.map((column) => [column.name, column]));
    this.mayGuess = trust.mayGuess;
    this.described = this.describe();
  }

  get columns(): readonly SourceColumn[] {
    return this.described;
  }

  meanFileBytes(): number {
    return meanSize(this.members);
  }

  distrust(path: string): void {
    if (!this.members.some((member) => member.path === path)) return;
    this.trust.mayGuess = false;
    this.mayGuess = false;
    this.described = this.describe();
  }

  planScan(request: ScanRequest): ScanPlan {
    const { columns, mustNotMiss } = request;
    const predicate = predicateOf(request);
    const passes = partitionTest(request, predicate, (name) => this.partitions.has(name));

    const counters = { FilesRead: 0, FilesTotal: this.members.length };
    let bytes = 0;
    const mentions = new Map<string, number>();
    const splits = this.members.flatMap((member, index) => {
      // A file may be named twice. Its rows then come twice, in splits of their own.
      const mention = mentions.get(member.path) ?? 0;
      mentions.set(member.path, mention + 1);
      const origins = columns.map(({ name }) => this.originOf(name, index));
      const zones = origins.map((each) =>
        'value' in each ? zoneOfValue(each.value) : UNKNOWN_ZONE,
      );
      const partition = new Map(
        [...this.partitions].map(([name, { values }]) => [name, values[index]]),
      );
      if (!mayMatch(predicate, (at) => zones[at]) || !passes(partition)) return [];
      counters.FilesRead++;
      bytes += member.size;
      return splitsOf(member, origins, `${member.path}#${mention}`, this.mayGuess && !mustNotMiss);
    });
    const spec: TextScanSpec = { format: 'text', columns, splits };
    return { spec, counters, bytes };
  }

  private originOf(name: string, member: number): Origin {
    const partition = this.partitions.get(name);
    if (partition) return { value: partition.values[member] };
    const index = this.stored.get(name) ?? -1;
    const { reading, fault } = this.sampled[index];
    if (fault) throw fault;
    const field = this.members[member].fields[index];
    return field < 0 ? { value: null } : { field, reading };
  }

  private describe(): SourceColumn[] {
    const columns = new Map<string, SourceColumn>();
    for (const {
      name,
      reading: { type },
      isNarrow,
    } of this.sampled) {
      const range = rangeOfType(type);
      const isWide = range && containsRange(range, SAFE_RANGE) && type.kind !== 'timestamp_ns';
      const likelyRange = this.mayGuess && isNarrow && isWide ? SAFE_RANGE : undefined;
      columns.set(name, { name, type, statistics: { likelyRange } });
    }
    // No file is taken to be empty, so that a NULL in any path counts.
    const rows = this.members.map((member) => Math.max(member.rows, 1));
    for (const { name, type, values } of this.partitions.values()) {
      columns.set(name, { name, type, statistics: partitionStatistics(values, rows) });
    }
    return [...columns.values()];
  }
}

function splitsOf(
  member: TextMember,
  origins: readonly Origin[],
  id: string,
  mayGuess: boolean,
): TextSplit[] {
  const { path, size, version, compression, encoding, layout, rows } = member;
  const parts = isPacked(member) ? Infinity : Math.max(1, Math.floor(size / layout.splitBytes));
  const file = { path, size, version, compression, encoding, layout, origins, parts };
  if (parts === Infinity || (parts > 1 && !mayGuess))
    return [{ id, weight: rows, file, part: 'all' }];
  return Array.from({ length: parts }, (_, part) => ({
    id: `${id}.${part}`,
    weight: rows / parts,
    file,
    part,
  }));
}
