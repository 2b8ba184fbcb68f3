import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Expr } from '../plan/expr.ts';
import type { Name, Qualifier } from '../sql/ast.ts';
import type { Expansions } from './expansions.ts';
import type { Grouping } from './grouping.ts';
import { type NamedColumn, Namespace } from './namespace.ts';
import type { Relation } from './relation.ts';
import type { Windows } from './windows.ts';

/** A name that a WITH clause defines. */
export interface WithTable {
  readonly name: string;
  use(): Relation;
  checkIfUnused(): void;
}

/** What names mean in one place of a query. What is not found here is sought in the parent. */
export interface Scope {
  readonly parent?: Scope;
  readonly namespace: Namespace;
  readonly commonTables?: readonly WithTable[];
  /** What errors call this place. */
  readonly clause: string;
  /** Where aggregates are allowed, it collects them. */
  readonly grouping?: Grouping;
  /** Likewise for window functions. */
  readonly windows?: Windows;
  /** Likewise for the functions that give several rows. */
  readonly expansions?: Expansions;
  /** The select list's aliases, for names that are no column's. */
  readonly bindAlias?: (name: Name) => Expr | undefined;
  /** Told when one of this scope's columns is read. */
  readonly onRead?: () => void;
}

const NO_COLUMNS = new Namespace([]);

/** A scope with no columns of its own. */
export function emptyScope(clause: string, parent?: Scope): Scope {
  return { parent, namespace: NO_COLUMNS, clause };
}

/** Innermost first. */
export function enclosingScopes(scope: Scope): Scope[] {
  const scopes: Scope[] = [];
  for (let each: Scope | undefined = scope; each; each = each.parent) scopes.push(each);
  return scopes;
}

export function findColumn(scope: Scope, name: Name, table?: Qualifier): NamedColumn | undefined {
  for (let each: Scope | undefined = scope; each; each = each.parent) {
    const column = each.namespace.find(name, table);
    if (column) {
      each.onRead?.();
      return column;
    }
    // An inner table hides an outer one of its name, with all its columns.
    if (table && each.namespace.star(table).length > 0) break;
  }
  return undefined;
}

export function unknownColumn(scope: Scope, name: Name, table?: Qualifier): ShoalError {
  const candidates = enclosingScopes(scope).flatMap((each) => each.namespace.star(table));
  if (table && candidates.length === 0) return unknownAlias(scope, table);
  const names = candidates.map((column) => column.name);
  const spelled = table ? `${table.text}.${name.text}` : name.text;
  return new ShoalError('undefinedColumn', `column "${spelled}" does not exist`, {
    offset: (table ?? name).offset,
    hint: didYouMean(name.text, names),
  });
}

export function unknownAlias(scope: Scope, { schema, text, offset }: Qualifier): ShoalError {
  const columns = enclosingScopes(scope).flatMap((each) => each.namespace.columns);
  const hint = didYouMean(text, new Set(columns.flatMap((column) => column.table ?? [])));
  const message = `there is no table "${schema ? `${schema.text}.` : ''}${text}" in FROM`;
  return new ShoalError('undefinedTable', message, { offset, hint });
}
