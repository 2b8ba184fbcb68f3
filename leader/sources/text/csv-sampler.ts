import { defined } from '../../../shared/errors/assert.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import { type CsvLayout, CsvSyntax } from '../../../shared/formats/csv/csv-syntax.ts';
import type { Passage } from '../../../shared/formats/text/passage.ts';
import type { Reading } from '../../../shared/formats/text/reading.ts';
import { ABSENT, Spans } from '../../../shared/formats/text/spans.ts';
import { HEAP } from '../../../shared/memory/allocator.ts';
import { distinctNames } from './column-names.ts';
import { findDialect } from './csv-dialect.ts';
import { findTop } from './csv-header.ts';
import type { CsvOptions } from './csv-options.ts';
import { MAX_COLUMNS, type SampledColumn, type Sampler, tooManyColumns } from './sampler.ts';
import { invalidOption } from './text-options.ts';
import {
  BOOLEANS,
  type Candidate,
  type Convention,
  candidate,
  momentCandidates,
  numberCandidates,
  TEXT,
  TypeGuess,
} from './type-guess.ts';

const FIELDS_AT_ONCE = 16_384;

interface Column {
  readonly name: string;
  readonly declared: Reading | undefined;
  readonly guess: TypeGuess;
}

/** What the files show of how their writer spells values. */
interface Habits {
  readonly conventions: ReadonlySet<Convention | undefined>;
  readonly mayHaveCommas: boolean;
}

export class CsvSampler implements Sampler {
  private readonly candidates: readonly Candidate[];
  /** By their names in lower case. */
  private readonly columns = new Map<string, Column>();
  private readonly files: { layout: CsvLayout; columns: Column[] }[] = [];

  constructor(readonly options: CsvOptions) {
    const { spelling } = options;
    this.candidates = [
      ...BOOLEANS,
      ...momentCandidates(spelling, true),
      ...numberCandidates(spelling),
    ];
  }

  inspect(head: Passage, path: string): CsvLayout {
    const { options } = this;
    head.checkUtf8(0);
    const trial = findDialect(head, options, path);
    if (trial.rows.some(({ fields }) => fields.length > MAX_COLUMNS)) throw tooManyColumns(path);
    const { row, isHeader, width } = findTop(trial, options, this.candidates);
    if (options.names.length > width) {
      throw invalidOption(
        `names has ${options.names.length} names, but "${path}" has ${width} columns`,
      );
    }
    const header = isHeader ? row?.fields.map((name) => name.trim()) : undefined;
    const digits = `${width - 1}`.length;
    const names = Array.from(
      { length: width },
      (_, at) => options.names[at] || header?.[at] || `column${`${at}`.padStart(digits, '0')}`,
    );
    const { nulls, quotedNulls, padding, skipsEmptyRows = width !== 1 } = options;
    const skipLines = isHeader && row ? row.line : trial.skipped;
    const rules = { width, nulls, quotedNulls, padding, skipsEmptyRows };
    const layout = {
      kind: 'csv',
      ...trial.dialect,
      ...options.sizes,
      ...rules,
      skipLines,
      header,
    } as const;
    this.files.push({
      layout,
      columns: distinctNames(names).map((name, at) => this.columnNamed(name, at)),
    });
    return layout;
  }

  observe(passage: Passage, start: number, limit: number): number {
    const { layout, columns } = defined(this.files.at(-1), 'inspected file');
    const syntax = new CsvSyntax(layout, [...columns.keys()]);
    const spans = new Spans(columns.length, HEAP, Math.ceil(FIELDS_AT_ONCE / columns.length));
    let rows = 0;
    for (let at = start; at < passage.length; rows += spans.rows) {
      spans.rows = 0;
      at = syntax.read(passage, at, passage.length, spans);
      const { cells, stride } = spans;
      const end = Math.min(spans.rows, limit - rows) * stride;
      for (const [slot, { guess }] of columns.entries()) {
        for (let cell = 2 * slot; cell < end; cell += stride) {
          if (cells[cell] !== ABSENT) guess.add(passage, cells[cell], cells[cell + 1]);
        }
      }
    }
    return rows;
  }

  finish(path: string) {
    const columns = [...this.columns.values()];
    this.checkTypes(path);
    const habits = this.habitsOf(columns.map(({ guess }) => guess));
    const shapes = this.files.map((file) => {
      const places = new Map(file.columns.map((column, field) => [column, field]));
      return { layout: file.layout, fields: columns.map((column) => places.get(column) ?? -1) };
    });
    return {
      columns: columns.map((column) => settle(column, habits, path)),
      shapes,
    };
  }

  private checkTypes(path: string): void {
    const names = [...this.columns.values()].map(({ name }) => name);
    for (const key of this.options.types.keys()) {
      if (typeof key === 'number' && key >= names.length) {
        throw invalidOption(`types has more types than "${path}" has columns`);
      }
      if (typeof key === 'string' && !this.columns.has(key.toLowerCase())) {
        const message = `types names the column "${key}", which "${path}" does not have`;
        throw invalidOption(message, didYouMean(key, names));
      }
    }
  }

  private habitsOf(guesses: readonly TypeGuess[]): Habits {
    const hasCommas = ({ likeliest }: TypeGuess) =>
      likeliest.type.kind === 'double' && likeliest.decimalMark === ',';
    // Those who write decimal commas part their fields with semicolons.
    const mayHaveCommas =
      this.options.spelling.decimalMark === ',' ||
      this.files.some(({ layout }) => layout.delimiter === ';') ||
      guesses.some((guess) => guess.convention === 'comma' && hasCommas(guess));
    return { mayHaveCommas, conventions: new Set(guesses.map((guess) => guess.convention)) };
  }

  private columnNamed(name: string, place: number): Column {
    const key = name.toLowerCase();
    const { types, allVarchar } = this.options;
    const named = [...types].find(
      ([each]) => typeof each === 'string' && each.toLowerCase() === key,
    );
    const declared = named?.[1] ?? types.get(place) ?? (allVarchar ? TEXT : undefined);
    const own = declared && declared.type.kind !== 'varchar' ? [candidate(declared)] : [];
    const column = this.columns.get(key) ?? {
      name,
      declared,
      guess: new TypeGuess(declared ? own : this.candidates),
    };
    this.columns.set(key, column);
    return column;
  }
}

function settle({ name, declared, guess }: Column, habits: Habits, path: string): SampledColumn {
  const { isNarrow, likeliest } = guess;
  if (declared) return { name, isNarrow, reading: declared };
  // Elsewhere, points between groups of digits are those of an address or a version.
  if (likeliest.thousands === '.' && !habits.mayHaveCommas)
    return { name, isNarrow, reading: TEXT };
  const isPlain = guess.hasPlainPoints && !habits.mayHaveCommas;
  const conventions = isPlain ? new Set<Convention>(['point']) : habits.conventions;
  return { name, isNarrow, ...guess.settle(conventions, `column "${name}" of "${path}"`) };
}
