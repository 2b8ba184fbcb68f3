import type { Completion, CompletionSource } from '@codemirror/autocomplete';
import { ifNotIn } from '@codemirror/autocomplete';
import type { ListedColumn, ListedRelation } from '../../server/http/messages.ts';
import { read } from '../api.ts';

const MAX_TABLES = 20;
const WORDS = /[\p{L}\p{N}_$]+|"[^"]*"/gu;
const TYPED = /[\p{L}\p{N}_$]*$/u;

/** Forgotten with the list that the relation came in. */
const known = new WeakMap<ListedRelation, Promise<readonly ListedColumn[]>>();

function columnsOf(relation: ListedRelation): Promise<readonly ListedColumn[]> {
  const { schema, name } = relation;
  const columns = known.get(relation) ?? read('columns', { schema, name }).catch(() => []);
  known.set(relation, columns);
  return columns;
}

/** Offers tables, and the columns of those that the text names. */
export function completeNames(relations: () => readonly ListedRelation[]): CompletionSource {
  return ifNotIn(['String', 'LineComment', 'BlockComment'], async (context) => {
    const { from, text } = context.matchBefore(TYPED) ?? { from: context.pos, text: '' };
    const followsDot = context.state.sliceDoc(from - 1, from) === '.';
    if (text === '' && !followsDot && !context.explicit) return null;
    const words = new Set(context.state.doc.toString().toLowerCase().match(WORDS));
    const named = relations().filter(({ sqlName }) => words.has(sqlName.toLowerCase()));
    const columns = (await Promise.all(named.slice(0, MAX_TABLES).map(columnsOf))).flat();
    const options: Completion[] = [
      ...columns.map(({ sqlName, type }) => ({ label: sqlName, detail: type, boost: 2 })),
      ...relations().map(({ sqlName, schema, kind }) => {
        return { label: sqlName, detail: schema, boost: kind === 'system' ? -1 : 1 };
      }),
    ];
    return { from, options, validFor: /^[\p{L}\p{N}_$]+$/u };
  });
}
