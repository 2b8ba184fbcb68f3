import type { BitFold } from '../../shared/task/window-spec.ts';
import type { SqlType } from '../../shared/types/sql-type.ts';
import type { Shape, ValueClass } from '../../shared/types/value-class.ts';
import type { CompiledType } from '../functions/definition.ts';
import type { Comparison } from '../plan/expr.ts';
import type { JoinKind } from '../plan/plan.ts';

// A descriptor is all that the generator reads, and its JSON is the code cache's key. It holds
// structure, classes and the outcomes of proofs: no name, literal, range or estimate.

/** A column, numbered within its segment. The source's columns come first. */
export type Slot = number;

/** An index into the segment's constants. */
export type ConstantIndex = number;

interface CallTerm {
  readonly op: 'call';
  readonly name: string;
  readonly args: readonly Term[];
  readonly argTypes: readonly CompiledType[];
  readonly result: CompiledType;
  readonly wide: boolean;
  /** Set if the result may overflow this type. */
  readonly overflows?: SqlType;
  /** Set if the result is only guessed to be exact in a double. */
  readonly guessed?: true;
}

/** A specialised expression. A `costly` one is slow or can fail, so it runs only where it must. */
export type Term = Shape & { readonly costly?: true } & (
    | { readonly op: 'column'; readonly slot: Slot }
    | { readonly op: 'constant'; readonly index: ConstantIndex }
    | { readonly op: 'null' }
    | CallTerm
    | { readonly op: 'compare'; readonly test: Comparison; readonly args: readonly Term[] }
    | { readonly op: 'and' | 'or'; readonly args: readonly Term[] }
    | { readonly op: 'coalesce'; readonly args: readonly Term[] }
    /** Conditions and their results in turn, then the ELSE. */
    | { readonly op: 'case'; readonly args: readonly Term[] }
    | { readonly op: 'not' | 'isNull' | 'widen'; readonly args: readonly Term[] }
    | {
        readonly op: 'in';
        readonly args: readonly Term[];
        readonly list: ConstantIndex;
        readonly listHasNull: boolean;
      }
    | { readonly op: 'keyFilter'; readonly args: readonly Term[]; readonly filter: number }
    /** A predicate over one text column, worked out once for each dictionary entry. */
    | { readonly op: 'perEntry'; readonly args: readonly Term[]; readonly slot: Slot }
  );

export type TermOf<Op extends Term['op']> = Term & { readonly op: Op };

export interface FilterStep {
  readonly kind: 'filter';
  /** Each is one pass, over the rows that passed those before it. */
  readonly predicates: readonly Term[];
}

export interface ProjectStep {
  readonly kind: 'project';
  readonly items: readonly { readonly slot: Slot; readonly term: Term }[];
}

export interface ProbeStep {
  readonly kind: 'probe';
  readonly type: JoinKind;
  readonly table: number;
  readonly columns: readonly (Shape & { readonly slot: Slot })[];
  readonly keys: readonly {
    readonly probe: Term;
    readonly build: Slot;
    readonly nullsMatch: boolean;
  }[];
  readonly mayIndexDirectly: boolean;
  readonly condition?: Term;
  readonly mark?: Slot;
  /** For a table that may come in blocks: the flags of the rows that an earlier block matched. */
  readonly matchedBefore?: Slot;
}

/**
 * `guessedSum` adds integers in a double and misses if it would round; `wideSum` carries into 128
 * bits; `plainSum` adds floats, intervals or counts; `collect` joins lists.
 */
export type AccumulatorKind =
  | 'count'
  | 'plainSum'
  | 'guessedSum'
  | 'wideSum'
  | 'min'
  | 'max'
  | 'first'
  | 'last'
  | BitFold
  | 'collect';

export interface Accumulator extends Shape {
  readonly kind: AccumulatorKind;
  readonly slot: Slot;
  readonly input?: Term;
  readonly filter?: Term;
  /** For a `wideSum`: the type that the total must fit. */
  readonly type?: SqlType;
}

export interface GroupKey {
  readonly slot: Slot;
  readonly term: Term;
  /** For a narrow integer: its least value, and how many it can take, NULL included. */
  readonly domain?: { readonly min: ConstantIndex; readonly size: ConstantIndex };
}

/** Group keys that are all columns of one join's table. */
export interface KeyBundle {
  readonly table: number;
  /** The slots that they have among the groups. */
  readonly keys: readonly Slot[];
}

/** Groups go on when the table is full (`partial`), after each morsel (`final`), or at the end. */
export type AggregatePhase = 'partial' | 'final' | 'whole';

export interface AggregateStep {
  readonly kind: 'aggregate';
  readonly phase: AggregatePhase;
  readonly keys: readonly GroupKey[];
  readonly bundles?: readonly KeyBundle[];
  readonly accumulators: readonly Accumulator[];
}

/** Repeats each row for the places in its lists. A later projection reads the elements. */
export interface UnnestStep {
  readonly kind: 'unnest';
  /** `offset` is how far into the list the element lies, and NULL past its end. */
  readonly lists: readonly { readonly list: Term; readonly offset: Slot }[];
  readonly ordinal: Slot;
}

export type Step = FilterStep | ProjectStep | ProbeStep | UnnestStep | AggregateStep;

export interface Descriptor {
  readonly source: readonly Shape[];
  readonly steps: readonly Step[];
  readonly output: readonly Term[];
}

export function widen(term: Term, valueClass: ValueClass): Term {
  if (term.class === valueClass) return term;
  return { op: 'widen', args: [term], class: valueClass, nullable: term.nullable };
}

function subterms(term: Term): readonly Term[] {
  return 'args' in term ? term.args : [];
}

export function slotsRead(terms: readonly Term[], slots = new Set<Slot>()): Set<Slot> {
  for (const term of terms) {
    if (term.op === 'column') slots.add(term.slot);
    else slotsRead(subterms(term), slots);
  }
  return slots;
}

/** The number of its nodes, as a measure of the code it makes. */
export function weightOf(term: Term | undefined): number {
  return term ? subterms(term).reduce((sum, each) => sum + weightOf(each), 1) : 0;
}

export function termsOf(step: Step): Term[] {
  const present = (terms: (Term | undefined)[]) => terms.filter((term) => term !== undefined);
  switch (step.kind) {
    case 'filter':
      return [...step.predicates];
    case 'project':
      return step.items.map((item) => item.term);
    case 'probe':
      return present([...step.keys.map((key) => key.probe), step.condition]);
    case 'unnest':
      return step.lists.map((each) => each.list);
    case 'aggregate':
      return present([
        ...step.keys.map((key) => key.term),
        ...step.accumulators.flatMap(({ input, filter }) => [input, filter]),
      ]);
  }
}
