import { quoted } from '../../../shared/errors/data-errors.ts';
import type { JsonPath } from '../../../shared/formats/json/path-tree.ts';
import type { Access } from '../../../shared/storage/storage.ts';
import { MAX_TYPE_DEPTH } from '../../../shared/types/sql-type.ts';
import { badDocument, readJsonList } from './json-document.ts';

const EXAMPLE = `{"jsonpaths": ["$.id", "$['user']['name']", "$.tags[0]"]}`;
const STEP = /\.([^.[*]+)|\[\s*(?:(\d+)|'([^']*)'|"([^"]*)")\s*\]/gy;

function parsePath(text: string): JsonPath | undefined {
  const steps = [...text.slice(1).matchAll(STEP)];
  const isWhole = `$${steps.map(([step]) => step).join('')}` === text;
  if (!isWhole || steps.length > MAX_TYPE_DEPTH) return undefined;
  return steps.map(([, name, index, single, double]) => name ?? single ?? double ?? Number(index));
}

/** Redshift's JSONPaths file, which has a path for each column. */
export async function readJsonPaths(
  path: string,
  columnCount: number,
  access: Access,
): Promise<JsonPath[]> {
  const texts = await readJsonList(path, 'jsonpaths', EXAMPLE, access);
  if (texts.length !== columnCount) {
    throw badDocument(path, `has ${texts.length} paths for ${columnCount} columns`, EXAMPLE);
  }
  return texts.map((text) => {
    const steps = parsePath(`${text}`.trim());
    if (steps) return steps;
    throw badDocument(path, `has ${quoted(`${text}`)}, which is no path to one value`, EXAMPLE);
  });
}
