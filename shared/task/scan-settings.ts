/** The settings of a session that bear on how nodes read files. */
export interface ScanSettings {
  readonly useColumnCache: boolean;
  readonly useFooterCache: boolean;
  readonly useDataSkipping: boolean;
  /** How many morsels a scan may read ahead of its slices; -1 leaves it to the scan. */
  readonly readAheadDepth: number;
  /** The most join keys that reach a scan as an exact set. */
  readonly exactKeyLimit: number;
}

export const DEFAULT_SCAN_SETTINGS: ScanSettings = {
  useColumnCache: true,
  useFooterCache: true,
  useDataSkipping: true,
  readAheadDepth: -1,
  exactKeyLimit: 100_000,
};
