import { wrongKind } from '../../session/names.ts';
import { viewColumns } from '../../session/view-columns.ts';
import type { Comment } from '../../sql/ast-ddl.ts';
import { tooLarge } from '../../sql/limits.ts';
import { columnNamed } from '../column-names.ts';
import type { StatementContext } from '../context.ts';
import { withChangedColumn } from './columns.ts';

const MAX_COMMENT_LENGTH = 65_535;

export async function comment({ target, text }: Comment, context: StatementContext): Promise<void> {
  const { names, rights, transaction } = context;
  if (text && text.length > MAX_COMMENT_LENGTH) {
    throw tooLarge('characters in a comment', MAX_COMMENT_LENGTH);
  }
  if (target.kind === 'schema') {
    const schema = names.schema(target.name);
    rights.checkOwner(schema, target.name.offset);
    transaction.put({ ...schema, comment: text });
    return;
  }
  const relation = names.relation(target.name);
  if (relation.kind === 'system' || (target.kind === 'view' && relation.kind === 'table')) {
    throw wrongKind(relation, 'view', target.name);
  }
  rights.checkOwner(relation, target.name.offset);
  if (target.kind !== 'column') {
    transaction.put({ ...relation, comment: text });
  } else if (relation.kind === 'table') {
    const column = columnNamed(relation, target.column);
    transaction.put(withChangedColumn(relation, { ...column, comment: text }));
  } else {
    const columns = await viewColumns(relation, context);
    const { name } = columnNamed({ ...relation, columns }, target.column);
    const others = (relation.columnComments ?? []).filter(({ column }) => column !== name);
    const columnComments = text === undefined ? others : [...others, { column: name, text }];
    transaction.put({ ...relation, columnComments });
  }
}
