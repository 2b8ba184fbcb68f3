import { ShoalError } from '../../shared/errors/shoal-error.ts';
import type { Plan } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import { bindRecursive } from './bind-recursive.ts';
import type { Binder } from './binder.ts';
import { share } from './build.ts';
import { type Relation, renamed } from './relation.ts';
import { emptyScope, enclosingScopes, type Scope, type WithTable } from './scope.ts';
import { isCorrelated, readsLastRows, visitPlan } from './walk-nested.ts';

/** A table of a WITH clause. It is bound at its first use. */
class CommonTable implements WithTable {
  private readonly binder: Binder;
  private readonly syntax: ast.CommonTable;
  private readonly scope: Scope;
  private used = false;
  private readShare?: () => Relation;

  constructor(binder: Binder, syntax: ast.CommonTable, scope: Scope) {
    this.binder = binder;
    this.syntax = syntax;
    this.scope = scope;
  }

  get name(): string {
    return this.syntax.name.text;
  }

  /** It is shared, unless it is used once or reads the rows of an outer query or recursion. */
  use(): Relation {
    const { binder, syntax } = this;
    if (!this.readShare) {
      const { plan, output } = this.bindDefinition();
      if (syntax.mentions < 2 || this.readsOuterRow(plan) || readsLastRows(plan))
        return { plan, output };
      this.readShare = share(binder, plan, output);
    }
    return this.readShare();
  }

  /** A mistake is an error even where nothing reads the table. */
  checkIfUnused(): void {
    if (!this.used) this.bindDefinition();
  }

  private bindDefinition(): Relation {
    this.used = true;
    const { binder, syntax, scope } = this;
    if (syntax.recursive)
      return bindRecursive(binder, syntax, scope, (tables, outer) =>
        defineCommonTables(binder, tables, outer),
      );
    const { plan, output } = binder.query(syntax.query, scope);
    return { plan, output: renamed(output, syntax) };
  }

  private readsOuterRow(plan: Plan): boolean {
    const hasRow = ({ namespace, grouping }: Scope) => namespace.columns.length > 0 || grouping;
    return enclosingScopes(this.scope).some(hasRow) && isCorrelated(plan);
  }
}

/** The scope in which all of a WITH clause is visible. Each table sees only those before it. */
export function defineCommonTables(
  binder: Binder,
  definitions: readonly ast.CommonTable[],
  outer: Scope,
): Scope {
  let scope = outer;
  let commonTables: CommonTable[] = [];
  for (const definition of definitions) {
    const { text, offset } = definition.name;
    if (commonTables.some(({ name }) => name === text)) {
      throw new ShoalError('duplicateAlias', `WITH defines "${text}" twice`, { offset });
    }
    commonTables = [...commonTables, new CommonTable(binder, definition, scope)];
    scope = { ...emptyScope('WITH', outer), commonTables };
  }
  return scope;
}

/** No shared table is correlated, so all of them can stand at the top of the plan. */
export function withShares(plan: Plan, shares: Binder['shares']): Plan {
  if (shares.length === 0) return plan;
  const read = new Set<number>();
  const noteReads = (reader: Plan) =>
    visitPlan(reader, { plan: (node) => node.kind === 'shared' && read.add(node.id) });
  noteReads(plan);
  return shares.reduceRight((body: Plan, { id, definition }) => {
    if (!read.has(id)) return body;
    noteReads(definition);
    return { kind: 'share', id, definition, body };
  }, plan);
}
