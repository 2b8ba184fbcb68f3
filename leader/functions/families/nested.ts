import type { Subject } from '../definition.ts';
import { COMOMENTS } from '../scalar/comoments.ts';
import { LIST_VALUE, PACK, SINGLETON } from '../scalar/constructors.ts';
import { FINISHERS } from '../scalar/finishers.ts';
import { JSON_FUNCTIONS } from '../scalar/json.ts';
import { JSON_BUILDERS } from '../scalar/json-builders.ts';
import { LISTS } from '../scalar/lists.ts';
import { MAPS } from '../scalar/maps.ts';
import { SERIES } from '../scalar/series.ts';
import { ITEM_AT, SUBSCRIPT } from '../scalar/subscript.ts';

export const NESTED_SUBJECT: Subject = {
  families: [
    ['Lists, structs and maps', [LIST_VALUE, SUBSCRIPT, ...LISTS, ...SERIES, ...MAPS]],
    ['JSON', [...JSON_FUNCTIONS, ...JSON_BUILDERS]],
  ],
  internal: [PACK, SINGLETON, ITEM_AT, ...FINISHERS, ...COMOMENTS],
};
