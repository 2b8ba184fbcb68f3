import { formatByteSize, parseByteSize } from '../../shared/memory/byte-size.ts';

interface Tier {
  readonly vcpus: number;
  readonly memoryBytes: number;
}

export interface Pricing {
  readonly tiers: readonly Tier[];
  /** 0 if none is set. */
  readonly vcpuHourPrice: number;
}

/** A tier is large enough if it would take no longer than this. */
const TARGET_SECONDS = 10;

export const DEFAULT_TIERS: readonly Tier[] = [1, 2, 4, 8, 16].map((vcpus) => ({
  vcpus,
  memoryBytes: vcpus * 4e9,
}));

/** Smallest first. */
export function parseTiers(text: string): readonly Tier[] | undefined {
  const tiers = text.split(',').map((tier) => {
    const [, vcpus, memory = ''] = /^\s*(\d+)\s*:(.*)$/.exec(tier) ?? [];
    return { vcpus: Number(vcpus), memoryBytes: parseByteSize(memory) ?? 0 };
  });
  if (!tiers.every(({ vcpus, memoryBytes }) => vcpus > 0 && memoryBytes > 0)) return undefined;
  return tiers.sort((a, b) => a.vcpus - b.vcpus || a.memoryBytes - b.memoryBytes);
}

export function formatTiers(tiers: readonly Tier[]): string {
  return tiers.map((tier) => `${tier.vcpus}:${formatByteSize(tier.memoryBytes)}`).join(', ');
}

/** The smallest that is large enough, or else the largest. */
export function tierFor(tiers: readonly Tier[], peakBytes: number, sliceSeconds: number): Tier {
  const suffices = ({ vcpus, memoryBytes }: Tier) =>
    peakBytes <= memoryBytes && sliceSeconds <= vcpus * TARGET_SECONDS;
  return tiers.find(suffices) ?? tiers[tiers.length - 1];
}
