// What generated code may call for nested values.

export { castNested } from '../../types/cast-nested.ts';
export { jsonOf } from '../../types/json-text.ts';
export * from '../../types/nested-reader.ts';
export { NestedWriter } from '../../types/nested-writer.ts';
export * from './comoments.ts';
export * from './finishers.ts';
export * from './json.ts';
export * from './json-path.ts';
export * from './lists.ts';
export * from './nested.ts';
export * from './series.ts';
