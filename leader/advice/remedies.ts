// What a rule finds, and the statements that several rules suggest.

import type { StepProfile, TableLayout } from '../profile/document.ts';
import type { Advice } from './advice.ts';
import type { Run, ScanStep } from './run.ts';
import { sqlName, sqlTable } from './words.ts';

export interface Fix {
  readonly sql: string;
  /** What it changes. A query's advice changes each thing once. */
  readonly subject: string;
}

export interface Finding extends Pick<Advice, 'event' | 'solution'> {
  readonly fixes: readonly Fix[];
}

export type Rule = (step: StepProfile, run: Run) => Finding | undefined;

const MAX_STEM_CHARACTERS = 40;

export function setting(name: string, value: string): Fix {
  return { sql: `SET ${name} = ${value}`, subject: name };
}

export function command(verb: 'ANALYZE' | 'VACUUM', { table }: TableLayout): Fix {
  const sql = `${verb} ${sqlTable(table)}`;
  return { sql, subject: sql };
}

export function distribute({ table }: TableLayout, clause: string): Fix {
  const name = sqlTable(table);
  return { sql: `ALTER TABLE ${name} ALTER ${clause}`, subject: `distribution of ${name}` };
}

/** Files are never touched. Their rows go to a new table, which the query is then to read. */
export function copyToTable({ id, scan }: ScanStep, run: Run, layout = ''): Fix[] {
  if (scan.from === undefined) return [];
  const first = run.plan.steps.find((step) => step.scan?.from === scan.from)?.id ?? id;
  const name = `${stemOf(scan.source)}_${run.queryId}_${first}`;
  const sql = `CREATE TABLE ${name}${layout && ` ${layout}`} AS SELECT * FROM ${scan.from}`;
  return [{ sql, subject: scan.from }];
}

/** The last word of a path that names a folder or a file, in letters that need no quotes. */
function stemOf(path: string): string {
  const words = path.split('/').flatMap((part) => /^[a-z]\w*/i.exec(part) ?? []);
  return (words.at(-1) ?? 'files').toLowerCase().slice(0, MAX_STEM_CHARACTERS);
}

/** Undefined if the table is sorted so already, or is not the user's to arrange. */
export function sortBy(
  step: ScanStep,
  column: string,
  run: Run,
): Omit<Finding, 'event'> | undefined {
  const { layout } = step.scan;
  const key = `SORTKEY (${sqlName(column)})`;
  if (!layout) {
    const fixes = copyToTable(step, run, key);
    const solution = `Copy the files to a table that is sorted by ${column}, and query that.`;
    return fixes.length > 0 ? { solution, fixes } : undefined;
  }
  const [leading] = layout.sortKey;
  if (leading === column) return undefined;
  const name = sqlTable(layout.table);
  const cost = leading === undefined ? '' : `, unless its order by ${leading} serves more queries`;
  return {
    solution: `Sort the table by ${column}${cost}.`,
    fixes: [{ sql: `ALTER TABLE ${name} ALTER ${key}`, subject: `order of ${name}` }],
  };
}
