// What generated code may call for nested values.

export { castNested } from '../../types/cast-nested.ts';
export * from '../../types/nested-reader.ts';
export { NestedWriter } from '../../types/nested-writer.ts';
export * from './comoments.ts';
export * from './finishers.ts';
export * from './lists.ts';
export * from './nested.ts';
export * from './series.ts';
