import { assert } from '../../../shared/errors/assert.ts';
import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../../shared/errors/suggest.ts';
import { NULL } from '../../../shared/types/nested-tags.ts';
import { rangeOfType } from '../../../shared/types/range.ts';
import {
  BIGINT,
  isInteger,
  isNested,
  type ListType,
  type MapType,
  type SqlType,
  type StructType,
  typeName,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { fieldIndex } from '../../../shared/types/widen.ts';
import { type Code, js, rt } from '../../codegen/fragments/code.ts';
import type { Kernel } from '../../codegen/fragments/module.ts';
import {
  asNumber,
  asText,
  bigintScalar,
  numberScalar,
  type Scalar,
  textScalar,
} from '../../codegen/values/scalar.ts';
import { assignValue, declareValue, type Value } from '../../codegen/values/value.ts';
import { literal } from '../../plan/build-expr.ts';
import type { Expr } from '../../plan/expr.ts';
import { adoptType, castTo } from '../coerce.ts';
import type { CallSite, Operand, ScalarFunction } from '../definition.ts';
import { builtText, resultClass, spread, unpackedInterval, wholeType } from '../emitters.ts';
import { emptyWriter, writeItem } from '../nested-emitters.ts';
import { operandType } from '../type-rules.ts';

function call(container: Expr, key: Expr, type: SqlType): Expr {
  return { kind: 'call', name: '[]', args: [container, key], type };
}

function wrongKey(container: Expr, expected: string): ShoalError {
  const message = `the subscript of ${typeName(container.type)} must be ${expected}`;
  return new ShoalError('datatypeMismatch', message);
}

function bindElement(list: Expr, type: ListType, key: Expr): Expr {
  const position = adoptType(key, BIGINT);
  if (!isInteger(position.type)) throw wrongKey(list, 'an integer');
  return call(list, position, type.element);
}

function bindField(struct: Expr, type: StructType, key: Expr): Expr {
  const name = key.kind === 'literal' ? key.value : null;
  if (typeof name !== 'string') throw wrongKey(struct, 'the name of a field, as a constant');
  const field = type.fields[fieldIndex(type, name)];
  if (field) return call(struct, literal(field.name, VARCHAR), field.type);
  const names = type.fields.map((each) => each.name);
  throw new ShoalError('undefinedColumn', `${typeName(type)} has no field "${name}"`, {
    hint: didYouMean(name, names),
  });
}

function bindLookUp(map: Expr, type: MapType, key: Expr): Expr {
  const typed = adoptType(key, type.key);
  // An integer has the same bytes in every width.
  if (isInteger(typed.type) && isInteger(type.key)) return call(map, typed, type.value);
  const common = operandType(type.key, typed.type);
  if (!common) throw wrongKey(map, typeName(type.key));
  return call(castTo(map, { ...type, key: common }), castTo(typed, common), type.value);
}

/** A writer that holds just the key, encoded as a map holds it. */
function encodeKey(code: Kernel, key: Operand): Code {
  const writer = emptyWriter(code);
  writeItem(code, writer, key);
  return writer;
}

function findItem({ code, args: [container, key] }: CallSite): Code {
  const { bytes, start } = asText(container);
  if (container.type.kind === 'map') {
    return js`${rt.findMapValue}(${bytes}, ${start}, ${encodeKey(code, key)})`;
  }
  if (container.type.kind === 'list')
    return js`${rt.findItem}(${bytes}, ${start}, ${asNumber(key)})`;
  const name = js`${rt.decodeText}(${spread([key])})`;
  const field = code.once(
    'field',
    js`${rt.fieldIndex}(${wholeType(code, container.type)}, ${name})`,
  );
  return js`${rt.findItem}(${bytes}, ${start}, ${field} + 1)`;
}

function readItem(site: CallSite, at: Code): Scalar {
  const { code, args, result } = site;
  const { bytes } = asText(args[0]);
  switch (resultClass(site)) {
    case 'int128':
      return bigintScalar(js`${rt.readBigInt}(${bytes}, ${at})`);
    case 'float64':
      return numberScalar(js`${rt.readFloat}(${bytes}, ${at})`);
    case 'interval':
      return unpackedInterval(code, js`${rt.readInterval}(${bytes}, ${at})`);
    case 'text':
      return isNested(result)
        ? textScalar({ bytes, start: at, end: js`${rt.skipItem}(${bytes}, ${at})` })
        : builtText(code, (buffer) => code.run(js`${rt.copyItem}(${buffer}, ${bytes}, ${at})`));
    default:
      return numberScalar(js`${rt.readInteger}(${bytes}, ${at})`);
  }
}

/** `place` is the item's offset in the first argument's bytes, or -1 for NULL. */
function emitItem(site: CallSite, place: Code): Value {
  const { code } = site;
  const at = code.constant('item', place);
  const item = declareValue(code, { class: resultClass(site), nullable: true });
  code.when(js`${at} >= 0`, () => assignValue(code, item, readItem(site, at)));
  return item;
}

const READS_ITEM = {
  canFail: false,
  givesNull: true,
  range: (_, result) => rangeOfType(result),
  mayGuess: (_, result) => result.kind !== 'timestamp_ns',
} satisfies Partial<ScalarFunction>;

export const SUBSCRIPT: ScalarFunction = {
  name: '[]',
  aliases: ['element_at', 'list_extract', 'list_element', 'array_extract', 'struct_extract'],
  usage:
    "list[n], struct.field, struct['field'], map[key], element_at(x, key), list_extract(list, n), struct_extract(struct, 'field')",
  summary:
    'An element, counted from 1 or back from -1; a field; or the value of a key. NULL if there is no such element or key.',
  ...READS_ITEM,
  bind(args) {
    if (args.length !== 2) return undefined;
    const [container, key] = args;
    const { type } = container;
    if (type.kind === 'list') return bindElement(container, type, key);
    if (type.kind === 'struct') return bindField(container, type, key);
    if (type.kind === 'map') return bindLookUp(container, type, key);
    const message = `cannot look inside a value of type ${typeName(type)}`;
    throw new ShoalError('datatypeMismatch', message, { hint: 'It is no list, struct or map.' });
  },
  emit: (site) => emitItem(site, findItem(site)),
};

export const ITEM_AT: ScalarFunction = {
  name: 'item_at',
  usage: 'item_at(list, offset)',
  summary: "The element whose tag is so many bytes after the list's start.",
  ...READS_ITEM,
  bind: () => undefined,
  emit(site) {
    const { bytes, start } = asText(site.args[0]);
    const at = js`${start} + ${asNumber(site.args[1])}`;
    return emitItem(site, js`${bytes}[${at}] === ${NULL} ? -1 : ${at}`);
  },
};

export function itemAt(list: Expr, offset: Expr): Expr {
  assert(list.type.kind === 'list', 'a list');
  return { kind: 'call', name: ITEM_AT.name, args: [list, offset], type: list.type.element };
}

/** The element of a list at a position, which counts from 1 or back from -1. */
export function elementAt(list: Expr, position: number): Expr {
  assert(list.type.kind === 'list', 'a list');
  return call(list, literal(BigInt(position), BIGINT), list.type.element);
}

export function lastField(struct: Expr): Expr {
  assert(struct.type.kind === 'struct', 'a struct');
  const { name, type } = struct.type.fields[struct.type.fields.length - 1];
  return call(struct, literal(name, VARCHAR), type);
}
