import { js, rt } from '../../codegen/fragments/code.ts';
import { asText } from '../../codegen/values/scalar.ts';
import { callOf } from '../build-call.ts';
import type { ScalarFunction } from '../definition.ts';
import { builtNested, writingItems } from '../nested-emitters.ts';
import type { Heading } from '../overloads.ts';
import { listOf, listType } from './constructors.ts';
import { LIST_CONTAINS } from './lists.ts';

const MAP: ScalarFunction = {
  name: 'map',
  usage: 'map(keys, values)',
  summary: 'A map from two lists of one length. The keys must differ, and none may be NULL.',
  canFail: true,
  bind(written) {
    const args = written.length === 0 ? [listOf([]), listOf([])] : written;
    const [keys, values] = args.map((arg) => arg.type);
    if (args.length !== 2 || keys.kind !== 'list' || values.kind !== 'list') return undefined;
    return callOf(MAP, args, { kind: 'map', key: keys.element, value: values.element });
  },
  emit: writingItems(rt.zipMap),
};

function sideOfMap(heading: Heading, side: 'key' | 'value'): ScalarFunction {
  return {
    ...heading,
    canFail: false,
    bind(args) {
      const type = args.length === 1 ? args[0].type : undefined;
      return type?.kind === 'map' ? callOf(heading, args, listType(type[side])) : undefined;
    },
    emit({ code, args: [map] }) {
      const { bytes, start } = asText(map);
      return builtNested(code, (writer) =>
        code.run(js`${rt.mapSide}(${writer}, ${bytes}, ${start}, ${side === 'key' ? 0 : 1})`),
      );
    },
  };
}

const MAP_KEYS = sideOfMap(
  { name: 'map_keys', usage: 'map_keys(map)', summary: 'The list of its keys.' },
  'key',
);

const MAP_VALUES = sideOfMap(
  { name: 'map_values', usage: 'map_values(map)', summary: 'The list of its values.' },
  'value',
);

const MAP_CONTAINS: ScalarFunction = {
  name: 'map_contains',
  usage: 'map_contains(map, key)',
  summary: 'Whether it has the key.',
  canFail: false,
  bind(args) {
    const keys = MAP_KEYS.bind(args.slice(0, 1));
    return keys && LIST_CONTAINS.bind([keys, ...args.slice(1)]);
  },
};

export const MAPS = [MAP, MAP_KEYS, MAP_VALUES, MAP_CONTAINS];
