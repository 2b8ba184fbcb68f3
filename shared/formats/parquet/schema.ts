import { FieldRepetitionTypes } from 'hyparquet/src/constants.js';
import { bytesOf } from '../../memory/copy-bytes.ts';
import { MAX_TYPE_DEPTH, type SqlType, typeName } from '../../types/sql-type.ts';
import { expectValid } from './corruption.ts';
import { annotationOf, isSupported, type LeafType, leafTypeOf } from './leaf-types.ts';
import type { ThriftSchemaElement } from './thrift.ts';

/** How many of the nodes down to some node may be absent, and how many of those may repeat. */
export interface Levels {
  readonly definition: number;
  readonly repetition: number;
}

/** A column of the file: it has one chunk in each row group. */
export interface Leaf extends LeafType {
  readonly levels: Levels;
  /** Its place among the chunks of a row group. */
  readonly leaf: number;
}

/** A top-level column that holds one value a row. */
export interface FlatField extends Leaf {
  readonly kind: 'flat';
  readonly id: number | undefined;
  readonly name: string;
  readonly optional: boolean;
  /** Its writer saw only NULLs, and could not tell their type. */
  readonly isUntyped: boolean;
}

/** A place in a nested value. */
export interface Part {
  readonly id?: number;
  readonly type: SqlType;
  /** Below this definition level it is NULL. */
  readonly definition: number;
  /** A list's or map's next item has this repetition level. */
  readonly repetition: number;
  /** A list's element, a map's key and value, or a struct's fields. */
  readonly parts: readonly Part[];
  readonly leaves: readonly Leaf[];
}

/** A top-level list, struct or map. */
export interface NestedField extends Part {
  readonly kind: 'nested';
  readonly name: string;
  /** The place of its first leaf. */
  readonly leaf: number;
}

export type ReadableField = FlatField | NestedField;

interface UnsupportedField {
  readonly kind: 'unsupported';
  readonly id: number | undefined;
  readonly name: string;
  readonly typeName: string;
}

export type Field = ReadableField | UnsupportedField;

/** An element of the schema, in its tree. */
interface Node {
  readonly id: number | undefined;
  readonly name: string;
  readonly annotation: string | undefined;
  readonly repeated: boolean;
  readonly levels: Levels;
  readonly children: readonly Node[];
  readonly leaves: readonly Leaf[];
}

/** A list or map takes two nodes. */
const MAX_NODE_DEPTH = 2 * MAX_TYPE_DEPTH + 1;

/** The children of the root. The schema lists its tree depth first. */
function treeOf(elements: readonly ThriftSchemaElement[]): Node[] {
  let next = 1;
  let leafCount = 0;

  function childrenOf(parent: ThriftSchemaElement, levels: Levels, depth: number): Node[] {
    const count = parent.field_5 ?? 0;
    expectValid(count > 0 && count <= elements.length - next, 'a group without columns');
    expectValid(depth < MAX_NODE_DEPTH, `a type nested over ${MAX_TYPE_DEPTH} deep`);
    const names = new Set<string>();
    return Array.from({ length: count }, () => {
      const element = elements[next++];
      const given = bytesOf(element.field_4).toString();
      let name = given;
      for (let copy = 1; names.has(name); copy++) name = `${given}_${copy}`;
      names.add(name);
      return nodeOf(element, name, levels, depth + 1);
    });
  }

  function nodeOf(element: ThriftSchemaElement, name: string, above: Levels, depth: number): Node {
    const repetition = FieldRepetitionTypes[element.field_3 ?? 0];
    expectValid(repetition, 'an unknown column type');
    const repeated = repetition === 'REPEATED';
    const levels = {
      definition: above.definition + Number(repetition !== 'REQUIRED'),
      repetition: above.repetition + Number(repeated),
    };
    const isLeaf = !element.field_5 && element.field_1 !== undefined;
    const children = isLeaf ? [] : childrenOf(element, levels, depth);
    const leaves = isLeaf
      ? [{ ...leafTypeOf(element), levels, leaf: leafCount++ }]
      : children.flatMap((child) => child.leaves);
    const annotation = annotationOf(element);
    return { id: element.field_9, name, annotation, repeated, levels, children, leaves };
  }

  return childrenOf(elements[0], { definition: 0, repetition: 0 }, 0);
}

/** A list of one part, or a map of two, with an item for each repeat of the node. */
function collectionOf({ levels, leaves }: Node, parts: readonly Part[]): Part {
  const [first, second] = parts;
  const type: SqlType = second
    ? { kind: 'map', key: first.type, value: second.type }
    : { kind: 'list', element: first.type };
  return { type, definition: levels.definition - 1, repetition: levels.repetition, parts, leaves };
}

/** In older files a list's repeated node is its element, with no node between. */
function isElement({ name, children }: Node, list: Node): boolean {
  if (children.length !== 1 || children[0].repeated) return true;
  return name === 'array' || name === `${list.name}_tuple`;
}

/** One occurrence of the node. */
function occurrenceOf(node: Node): Part {
  const { annotation, levels, children, leaves } = node;
  if (children.length === 0) return { type: leaves[0].type, ...levels, parts: [], leaves };
  const [items] = children;
  if (children.length === 1 && items.repeated) {
    if (annotation === 'LIST') {
      const element = isElement(items, node) ? occurrenceOf(items) : partOf(items.children[0]);
      return collectionOf(items, [element]);
    }
    // A map without values is the list of its keys.
    const isMap = annotation === 'MAP' || annotation === 'MAP_KEY_VALUE';
    if (isMap && [1, 2].includes(items.children.length)) {
      return collectionOf(items, items.children.map(partOf));
    }
  }
  const parts = children.map(partOf);
  const fields = children.map(({ name }, index) => ({ name, type: parts[index].type }));
  return { type: { kind: 'struct', fields }, ...levels, parts, leaves };
}

/** A node that repeats outside a list or map is a list itself. */
function partOf(node: Node): Part {
  const part = node.repeated ? collectionOf(node, [occurrenceOf(node)]) : occurrenceOf(node);
  return { ...part, id: node.id };
}

function depthOf({ parts }: Part): number {
  return parts.reduce((depth, part) => Math.max(depth, depthOf(part) + 1), 0);
}

function fieldOf(node: Node): Field {
  const { id, name } = node;
  const part = partOf(node);
  const [first] = part.leaves;
  if (!part.leaves.every(isSupported) || depthOf(part) > MAX_TYPE_DEPTH) {
    return { kind: 'unsupported', id, name, typeName: typeName(part.type) };
  }
  if (part.parts.length > 0) return { kind: 'nested', name, ...part, leaf: first.leaf };
  const optional = first.levels.definition > 0;
  return { kind: 'flat', id, name, ...first, optional, isUntyped: node.annotation === 'UNKNOWN' };
}

/** The top-level columns of a schema. Names are made unique. */
export function parseSchema(elements: readonly ThriftSchemaElement[]): Field[] {
  return treeOf(elements).map(fieldOf);
}
