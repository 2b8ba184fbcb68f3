import { defined } from '../../../shared/errors/assert.ts';
import { JsonCursor } from '../../../shared/formats/json/json-cursor.ts';
import {
  JSON_FORMATS,
  type JsonLayout,
  JsonSyntax,
} from '../../../shared/formats/json/json-syntax.ts';
import { LF } from '../../../shared/formats/text/ascii.ts';
import { FaultError } from '../../../shared/formats/text/fault.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import type { Reading } from '../../../shared/formats/text/reading.ts';
import { booleanOption, type Options } from '../read-options.ts';
import { distinctNames } from './column-names.ts';
import { JsonShape } from './json-shape.ts';
import { MAX_COLUMNS, type SampledColumn, type Sampler } from './sampler.ts';
import {
  choiceOption,
  columnsOption,
  invalidOption,
  parseTextOptions,
  spellingOf,
  TEXT_OPTIONS,
  type TextOptions,
  USUAL_SPLIT_BYTES,
} from './text-options.ts';
import { momentCandidates } from './type-guess.ts';

export const MAX_OBJECT_BYTES = 16 * 2 ** 20;
const TRIAL_RECORDS = 100;

export const JSON_OPTIONS = ['format', 'records', 'maximum_object_size', ...TEXT_OPTIONS];

/** One array, values that each have a line, or values that lie in any other way. */
export function findFormat(head: Passage): JsonLayout['format'] {
  const cursor = new JsonCursor(head, false);
  cursor.moveTo(head.afterByteOrderMark());
  const isArray = cursor.kind === 'array';
  let count = 0;
  try {
    for (; cursor.at < head.length && count < TRIAL_RECORDS; count++) {
      const start = cursor.at;
      cursor.skipValue(0);
      const isLast = cursor.at >= head.length;
      if (isArray && count === 0 && isLast) return 'array';
      const lineEnd = head.bytes.indexOf(LF, start);
      if (lineEnd < cursor.end || (lineEnd > cursor.at && !isLast)) return 'unstructured';
    }
  } catch (error) {
    // The head may end in mid-record. A true fault is met again, by a reader that can place it.
    if (!(error instanceof FaultError)) throw error;
    if (count === 0) return isArray ? 'array' : 'unstructured';
  }
  return 'newline_delimited';
}

export class JsonSampler implements Sampler {
  readonly options: TextOptions;
  private readonly format: JsonLayout['format'] | undefined;
  private readonly declared: ReadonlyMap<string, Reading> | undefined;
  private readonly records: boolean | undefined;
  private readonly shape: JsonShape;
  private readonly layouts: JsonLayout[] = [];

  constructor(options: Options, format?: JsonLayout['format']) {
    const spelling = spellingOf(options);
    this.options = parseTextOptions(options, ['maximum_object_size'], MAX_OBJECT_BYTES);
    this.format = choiceOption(options, 'format', JSON_FORMATS) ?? format;
    this.declared = columnsOption(options, spelling);
    this.records =
      options.get('records') === 'auto' ? undefined : booleanOption(options, 'records');
    if (this.records === false && (this.declared?.size ?? 1) !== 1) {
      throw invalidOption('with records = false, columns must have one column');
    }
    this.shape = new JsonShape(momentCandidates(spelling, false), MAX_COLUMNS);
  }

  inspect(head: Passage): JsonLayout {
    const format = this.format ?? findFormat(head);
    const { maxRecordBytes, splitBytes } = this.options.sizes;
    // The start of a line needs no proof, so a part may be shorter than a record.
    const most = format === 'newline_delimited' ? USUAL_SPLIT_BYTES : splitBytes;
    const sizes = { maxRecordBytes, splitBytes: Math.min(splitBytes, most) };
    const skipsOtherKeys = this.declared !== undefined;
    const layout = {
      kind: 'json',
      ...sizes,
      format,
      keys: undefined,
      skipsOtherKeys,
    } as const;
    this.layouts.push(layout);
    return layout;
  }

  observe(passage: Passage, start: number, limit: number): number {
    let rows = 0;
    const syntax = new JsonSyntax(defined(this.layouts.at(-1), 'inspected file'), []);
    syntax.walk(passage, start, passage.length, (cursor) => {
      const { at } = cursor;
      cursor.skipValue(0);
      if (rows++ >= limit) return;
      cursor.at = at;
      this.shape.add(cursor);
    });
    return rows;
  }

  finish() {
    const { declared, shape } = this;
    const hasKeys = shape.kind === 'object' && shape.fields.size > 0;
    const areRecords = this.records ?? (declared ? true : hasKeys);
    const found = areRecords && hasKeys ? shape.fields : new Map([['json', shape]]);
    const keys = [...(declared ?? found).keys()];
    const names = distinctNames(keys.map((key, at) => key || `column${at}`));
    const columns = keys.map((key, at): SampledColumn => {
      const seen = found.get(key);
      const reading = declared?.get(key) ?? defined(seen, 'shape of a key').reading();
      return { name: names[at], reading, isNarrow: seen?.isNarrow ?? false };
    });
    const fields = [...keys.keys()];
    const shapes = this.layouts.map((layout) => ({
      layout: { ...layout, keys: areRecords ? keys : undefined },
      fields,
    }));
    return { columns, shapes };
  }
}
