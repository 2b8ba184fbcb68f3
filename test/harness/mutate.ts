// Damages files at random, and holds a real cluster to reading them or saying why it cannot.

import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout } from 'node:timers/promises';
import { Random } from '../sql/fuzz/random.ts';
import { startCluster } from './cluster.ts';
import { quoteText } from './lake.ts';
import { residentMemory } from './memory.ts';
import { tempDir } from './temp.ts';

const MAX_QUERY_MS = 20_000;
const MAX_HEAP_MIB = 512;
const MAX_RESIDENT_MIB = 1536;
const FILES_BETWEEN_WEIGHINGS = 20;

/** Bytes at which lengths and counts tend to go wrong: the edges of integers and of varints. */
const EDGES = ['00', '01', '7f', '80', 'ff', '00000000', 'ffffff7f', 'ffffffff', 'feffffff0f'].map(
  (hex) => Buffer.from(hex, 'hex'),
);

export interface Original {
  /** With its extension, which the damaged copies keep. */
  readonly name: string;
  readonly bytes: Uint8Array;
}

export interface ReaderFuzz {
  readonly originals: readonly Original[];
  /** What to ask of a file, given its quoted path. */
  queries(file: string): readonly string[];
  /** Bytes that mean something in the format, such as a quote or a bracket. */
  readonly tokens?: readonly string[];
  /** The share of changes that move the bytes after them. Few binary files survive one. */
  readonly shifting?: number;
  /** Damaged files in one round. SHOAL_FUZZ_ROUNDS and SHOAL_FUZZ_SEED choose the rounds. */
  readonly filesPerRound: number;
}

/** A copy with one to three changes. */
export function mutate(
  original: Uint8Array,
  random: Random,
  { tokens = [], shifting = 0.4 }: Pick<ReaderFuzz, 'tokens' | 'shifting'> = {},
): Buffer {
  const patterns = [...EDGES, ...tokens.map((token) => Buffer.from(token))];
  let bytes = Buffer.from(original);
  for (let changes = random.between(1, 3); changes > 0 && bytes.length > 0; changes--) {
    const at = random.below(bytes.length);
    const from = random.below(bytes.length);
    const piece = random.pick([
      Buffer.of(bytes[at] ^ (1 << random.below(8))),
      Buffer.of(random.below(256)),
      random.pick(patterns),
      random.pick(patterns),
      Buffer.from(bytes.subarray(from, from + random.between(1, 32))),
    ]);
    if (!random.chance(shifting)) {
      piece.copy(bytes, at);
      continue;
    }
    const [head, tail] = [bytes.subarray(0, at), bytes.subarray(at)];
    const flood = Buffer.alloc(piece.length * random.between(2, 5000), piece);
    const cut = tail.subarray(random.between(1, 32));
    bytes = Buffer.concat(
      random.pick([[head, piece, tail], [head, flood, tail], [head, cut], [head]]),
    );
  }
  return bytes;
}

/** Whether the query gave rows. Throws unless it did, or was refused in time and by name. */
async function judge(answer: Promise<unknown>): Promise<boolean> {
  const patience = new AbortController();
  const late = setTimeout(MAX_QUERY_MS, undefined, patience).then(() => {
    throw new Error(`no answer within ${MAX_QUERY_MS} ms`);
  });
  try {
    await Promise.race([answer, late]);
    return true;
  } catch (error) {
    const isClear = error.sqlState && !/^(XX000|08|53000)/.test(error.sqlState);
    if (isClear) return false;
    throw error;
  } finally {
    patience.abort();
  }
}

/** Counts the queries that gave rows, and those that were refused. Throws at any other outcome. */
export async function fuzzReader(fuzz: ReaderFuzz): Promise<{ read: number; refused: number }> {
  const firstSeed = Number(process.env.SHOAL_FUZZ_SEED ?? 1);
  const rounds = Number(process.env.SHOAL_FUZZ_ROUNDS ?? 1);
  const env = { NODE_OPTIONS: `--max-old-space-size=${MAX_HEAP_MIB}` };
  const cluster = await startCluster({ nodes: 1, slices: 1, env });
  const folder = tempDir();
  const outcomes = { read: 0, refused: 0 };
  try {
    await cluster.rows('SET enable_external_file_cache = false');
    for (let seed = firstSeed; seed < firstSeed + rounds; seed++) {
      for (let number = 1; number <= fuzz.filesPerRound; number++) {
        const { name, bytes } = fuzz.originals[number % fuzz.originals.length];
        const path = join(folder, `${seed}-${number}-${name}`);
        const blame = `SHOAL_FUZZ_SEED=${seed}, file ${number}`;
        writeFileSync(path, mutate(bytes, new Random(seed, number), fuzz));
        for (const sql of fuzz.queries(quoteText(path))) {
          const read = await judge(cluster.rows(sql)).catch((cause) => {
            throw new Error(`${blame}: ${sql}: ${cause.message}\n${cluster.output()}`, { cause });
          });
          outcomes[read ? 'read' : 'refused']++;
        }
        rmSync(path);
        if (number % FILES_BETWEEN_WEIGHINGS !== 0) continue;
        const mib = Math.max(...residentMemory(cluster.pid).values());
        if (mib > MAX_RESIDENT_MIB) throw new Error(`${blame}: a process holds ${mib} MiB`);
      }
    }
    return outcomes;
  } finally {
    await cluster.stop();
  }
}
