import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { BIGINT, BOOLEAN, type SqlType, VARCHAR } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import { asText, numberScalar } from '../../codegen/values/scalar.ts';
import { whenValid } from '../../codegen/values/value.ts';
import { FALSE, TRUE } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { callOf } from '../build-call.ts';
import { adoptType, castTo, coerceTo, isBlankList, isUntyped, unify } from '../coerce.ts';
import type { ScalarFunction } from '../definition.ts';
import { builtText, bytesDatum, spread, truthScalar } from '../emitters.ts';
import { builtNested, writingItems } from '../nested-emitters.ts';
import { type Heading, overloaded } from '../overloads.ts';
import { COUNT_RANGE } from '../ranges.ts';
import { listOf, listType, singletonOf } from './constructors.ts';

const isList = ({ type }: Expr) => type.kind === 'list';
const sameAsList = ([type]: readonly SqlType[]) => type;

/** A list, and a value as a list of the same type. Undefined if the first is no list. */
function withElement(args: readonly Expr[], context: string): Expr[] | undefined {
  const [list, value] = args;
  if (args.length !== 2 || list.type.kind !== 'list') return undefined;
  const element = isBlankList(list) ? value : adoptType(value, list.type.element);
  return unify([list, listOf([element])], context);
}

/** Lists of one type, from lists and untyped literals. */
function alikeLists(args: readonly Expr[], context: string): Expr[] | undefined {
  const fits = args.some(isList) && args.every((arg) => isList(arg) || isUntyped(arg));
  return fits ? unify(args, context) : undefined;
}

export const LIST_LENGTH: ScalarFunction = {
  name: 'cardinality',
  aliases: ['array_length', 'get_array_length'],
  usage: 'cardinality(x), array_length(list[, 1]), get_array_length(list), length(list), len(list)',
  summary: 'The number of elements of a list, or of entries of a map.',
  canFail: false,
  bind([value, dimension, ...rest]) {
    if (!value || rest.length > 0 || !(isList(value) || value.type.kind === 'map')) return;
    if (dimension && (dimension.kind !== 'literal' || dimension.value !== 1n)) {
      const message = 'array_length of a dimension other than 1 is not supported';
      throw new ShoalError('featureNotSupported', message);
    }
    return callOf(LIST_LENGTH, [value], BIGINT);
  },
  range: () => COUNT_RANGE,
  emit({ args: [value] }) {
    const { bytes, start } = asText(value);
    const items = js`${rt.countItems}(${bytes}, ${start})`;
    return numberScalar(value.type.kind === 'map' ? js`${items} / 2` : items);
  },
};

const LIST_SLICE = overloaded(
  {
    name: 'list_slice',
    aliases: ['array_slice'],
    usage: 'list[from:to], list_slice(list, from, to)',
    summary: 'The elements between two positions, both included. Negative ones count from the end.',
  },
  [{ takes: ['list', 'whole', 'whole'], gives: sameAsList, emit: writingItems(rt.sliceList) }],
);

const LIST_CONCAT: ScalarFunction = {
  name: 'list_concat',
  aliases: ['list_cat', 'array_cat', 'array_concat'],
  usage: 'list || list, list_concat(list, ...), array_cat(a, b), array_concat(a, b)',
  summary: 'The elements of all the lists that are not NULL.',
  canFail: false,
  skipsNulls: true,
  bind(args) {
    const lists = alikeLists(args, 'list_concat');
    return lists && callOf(LIST_CONCAT, lists, lists[0].type);
  },
  emit: ({ code, args }) =>
    builtNested(code, (writer) => {
      for (const list of args) {
        const { bytes, start, end } = asText(list);
        const copy = js`${writer}.writeEncoded(${bytes}, ${start} + 1, ${end} - 1)`;
        whenValid(code, [list], () => code.run(copy));
      }
    }),
};

const LIST_APPEND: ScalarFunction = {
  name: 'list_append',
  aliases: ['array_append'],
  usage: 'list || x, list_append(list, x), array_append(list, x)',
  summary: 'The list with one more element at its end.',
  canFail: false,
  bind: (args) => LIST_CONCAT.bind(withElement(args, 'list_append') ?? []),
};

const LIST_PREPEND: ScalarFunction = {
  name: 'list_prepend',
  aliases: ['array_prepend'],
  usage: 'x || list, list_prepend(x, list), array_prepend(x, list)',
  summary: 'The list with one more element at its start.',
  canFail: false,
  bind: (args) =>
    LIST_CONCAT.bind(withElement(args.toReversed(), 'list_prepend')?.toReversed() ?? []),
};

/** A quoted string beside a list is a list if it looks like one, and else an element. */
function isQuotedElement(arg: Expr): boolean {
  return isUntyped(arg) && typeof arg.value === 'string' && !/^\s*[[{]/.test(arg.value);
}

/** `||` where an operand is a list, else undefined. */
export function concatenateLists(args: readonly Expr[]): Expr | undefined {
  const joined = args.some(isQuotedElement) ? undefined : LIST_CONCAT.bind(args);
  return joined ?? LIST_APPEND.bind(args) ?? LIST_PREPEND.bind(args);
}

const LIST_POSITION: ScalarFunction = {
  name: 'list_position',
  aliases: ['array_position', 'list_indexof'],
  usage: 'list_position(list, x), array_position(list, x)',
  summary: 'Where the value, which may be NULL, first occurs. NULL if it does not.',
  canFail: false,
  givesNull: true,
  bind(args) {
    const lists = withElement(args, 'list_position');
    return lists && callOf(LIST_POSITION, lists, BIGINT);
  },
  range: () => COUNT_RANGE,
  emit({ code, args }) {
    const [list, wanted] = args.map(asText);
    const position = code.constant(
      'position',
      js`${rt.positionOfItem}(${list.bytes}, ${list.start}, ${wanted.bytes}, ${wanted.start} + 1)`,
    );
    return { ...numberScalar(position), valid: js`+(${position} > 0)` };
  },
};

const ARRAY_REMOVE: ScalarFunction = {
  name: 'array_remove',
  usage: 'array_remove(list, x)',
  summary: 'The list without that value, which may be NULL.',
  canFail: false,
  bind(args) {
    const lists = withElement(args, 'array_remove');
    return lists && callOf(ARRAY_REMOVE, lists, lists[0].type);
  },
  emit: writingItems(rt.removeItems),
};

function holding(heading: Heading, needsAll: boolean): ScalarFunction {
  return {
    ...heading,
    canFail: false,
    bind(args) {
      const lists = args.length === 2 ? alikeLists(args, heading.name) : undefined;
      return lists && callOf(heading, lists, BOOLEAN);
    },
    emit({ args }) {
      const [list, wanted] = args.map(asText);
      return truthScalar(
        js`${rt.holdsItems}(${list.bytes}, ${list.start}, ${wanted.bytes}, ${wanted.start}, ${needsAll})`,
      );
    },
  };
}

const HAS_ALL = holding(
  {
    name: 'list_has_all',
    aliases: ['@>', 'array_has_all'],
    usage: 'a @> b, list_has_all(a, b)',
    summary: 'Whether every element of `b` is in `a`. NULL is in no list.',
  },
  true,
);

const IS_WITHIN: ScalarFunction = {
  name: '<@',
  usage: 'a <@ b',
  summary: 'The same as `b @> a`.',
  canFail: false,
  bind: (args) => HAS_ALL.bind(args.toReversed()),
};

const HAS_ANY = holding(
  {
    name: 'list_has_any',
    aliases: ['&&', 'array_has_any'],
    usage: 'a && b, list_has_any(a, b)',
    summary: 'Whether the lists have a value in common.',
  },
  false,
);

export const LIST_CONTAINS: ScalarFunction = {
  name: 'list_contains',
  aliases: ['array_contains', 'list_has', 'array_has'],
  usage: 'list_contains(list, x), array_contains(list, x), contains(list, x)',
  summary: 'Whether the value is an element.',
  canFail: false,
  bind(args) {
    const [list] = withElement(args, 'list_contains') ?? [];
    if (list?.type.kind !== 'list') return undefined;
    const value = castTo(args[1], list.type.element);
    return callOf(HAS_ANY, [list, singletonOf(value)], BOOLEAN);
  },
};

function chosen(option: Expr, no: string, yes: string): Expr {
  const text = option.kind === 'literal' ? String(option.value).toUpperCase() : undefined;
  if (text === no || text === yes) return text === yes ? TRUE : FALSE;
  throw new ShoalError('invalidParameterValue', `list_sort expects '${no}' or '${yes}' here`);
}

const LIST_SORT: ScalarFunction = {
  name: 'list_sort',
  aliases: ['array_sort'],
  usage: "list_sort(list[, 'ASC' | 'DESC'[, 'NULLS FIRST' | 'NULLS LAST']])",
  summary: 'The elements in the order of ORDER BY.',
  canFail: false,
  bind([list, direction, nulls, ...rest]) {
    if (!list || !isList(list) || rest.length > 0) return undefined;
    const descending = direction ? chosen(direction, 'ASC', 'DESC') : FALSE;
    const nullsFirst = nulls ? chosen(nulls, 'NULLS LAST', 'NULLS FIRST') : descending;
    return callOf(LIST_SORT, [list, descending, nullsFirst], list.type);
  },
  emit: writingItems(rt.sortList),
};

const LIST_DISTINCT = overloaded(
  {
    name: 'list_distinct',
    aliases: ['array_distinct'],
    usage: 'list_distinct(list)',
    summary: 'The first occurrence of each value, without NULL.',
  },
  [{ takes: ['list'], gives: sameAsList, emit: writingItems(rt.distinctItems) }],
);

const LIST_REVERSE = overloaded(
  {
    name: 'list_reverse',
    aliases: ['array_reverse'],
    usage: 'list_reverse(list)',
    summary: 'The elements from last to first.',
  },
  [{ takes: ['list'], gives: sameAsList, emit: writingItems(rt.reverseList) }],
);

const FLATTEN: ScalarFunction = {
  name: 'flatten',
  usage: 'flatten(lists)',
  summary: 'The elements of all the lists in a list.',
  canFail: false,
  bind(args) {
    const type = args.length === 1 ? args[0].type : undefined;
    const fits = type?.kind === 'list' && type.element.kind === 'list';
    return fits ? callOf(FLATTEN, args, type.element) : undefined;
  },
  emit: writingItems(rt.flattenList),
};

const ARRAY_TO_STRING: ScalarFunction = {
  name: 'array_to_string',
  usage: 'array_to_string(list, separator[, null_text])',
  summary: 'The elements as text, joined. NULLs are left out unless `null_text` stands for them.',
  canFail: true,
  bind([list, ...rest]) {
    if (rest.length < 1 || rest.length > 2 || !isList(list)) return undefined;
    const given = rest.filter(
      (arg, at) => at === 0 || arg.kind !== 'literal' || arg.value !== null,
    );
    const texts = given.map((arg) => coerceTo(arg, VARCHAR));
    return callOf(ARRAY_TO_STRING, [castTo(list, listType(VARCHAR)), ...texts], VARCHAR);
  },
  emit({ code, args: [list, separator, forNull] }) {
    const { bytes, start } = asText(list);
    const nullText = forNull ? bytesDatum(forNull) : js`undefined`;
    return builtText(code, (out) =>
      code.run(js`${rt.joinList}(${out}, ${bytes}, ${start}, ${spread([separator])}, ${nullText})`),
    );
  },
};

export const LISTS = [
  LIST_SLICE,
  LIST_LENGTH,
  LIST_CONTAINS,
  LIST_POSITION,
  HAS_ALL,
  IS_WITHIN,
  HAS_ANY,
  LIST_CONCAT,
  LIST_APPEND,
  LIST_PREPEND,
  ARRAY_REMOVE,
  LIST_SORT,
  LIST_DISTINCT,
  LIST_REVERSE,
  FLATTEN,
  ARRAY_TO_STRING,
];
