import { mapBounded } from '../../shared/storage/concurrently.ts';
import { type TableFolder, versionNamed } from './table-folder.ts';
import { PARALLEL_READS, type TableVersion } from './table-version.ts';

interface KeptFile {
  readonly path: string;
  /** Of a data or delete file. */
  readonly size?: number;
}

/** All that a table's versions need, from `newest` back to `oldest`. A file may come twice. */
export async function* keptFiles(
  folder: TableFolder,
  newest: TableVersion,
  oldest = newest.properties.oldest,
): AsyncIterable<KeptFile> {
  const seen = new Set<string>();
  async function filesOf(version: TableVersion): Promise<KeptFile[]> {
    const list = version.snapshot?.manifestList;
    const files: KeptFile[] = [{ path: version.path }];
    if (list) files.push({ path: folder.metadataFile(list) });
    for (const { listed, entries } of await version.manifests()) {
      if (seen.has(listed.path)) continue;
      seen.add(listed.path);
      files.push({ path: listed.path });
      for (const { file } of await entries()) files.push(file);
    }
    return files;
  }

  for (let versions = [newest]; versions.length > 0; ) {
    yield* (await mapBounded(versions, PARALLEL_READS, filesOf)).flat();
    if (versions[0].name === oldest) return;
    const earlier = versions[0].metadata.metadataLog.map(({ path }) => versionNamed(path));
    const kept = earlier.slice(oldest ? Math.max(earlier.indexOf(oldest), 0) : 0);
    versions = await Promise.all(kept.map((name) => folder.load(name)));
  }
}
