import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { unify } from '../functions/coerce.ts';
import { coalesce, conjunctsOf } from '../plan/build-expr.ts';
import type { Expr } from '../plan/expr.ts';
import type { Join, Plan } from '../plan/plan.ts';
import type * as ast from '../sql/ast.ts';
import { bindPredicate, comparison } from './bind-predicate.ts';
import type { Binder } from './binder.ts';
import type { Home } from './namespace.ts';
import { type NamedColumn, Namespace } from './namespace.ts';
import type { Scope } from './scope.ts';
import { unnestInPlace } from './unnest-plan.ts';

export interface FromItem {
  readonly plan: Plan;
  readonly columns: readonly NamedColumn[];
  /** The names that the user gave its tables, which must differ unless their schemas do. */
  readonly tables: readonly TableName[];
}

type TableName = ast.Name & Home;

interface Sides {
  readonly left: FromItem;
  readonly right: FromItem;
  readonly lateral: boolean;
}

interface Match {
  readonly conditions: readonly Expr[];
  readonly columns: readonly NamedColumn[];
}

type JoinSyntax = Pick<ast.Join, 'type' | 'condition' | 'offset'>;

export function bindJoin(binder: Binder, join: JoinSyntax, sides: Sides, outer: Scope): FromItem {
  const { left, right, lateral } = sides;
  const { type } = join;
  const repeated = right.tables.find((name) => left.tables.some((other) => clash(name, other)));
  if (repeated) {
    const details = { offset: repeated.offset, hint: 'Give each an alias of its own.' };
    throw new ShoalError('duplicateAlias', `FROM has two tables named "${repeated.text}"`, details);
  }
  if (lateral && (type === 'right' || type === 'full')) {
    const message = `the right side of a ${type.toUpperCase()} JOIN cannot read the left side`;
    throw new ShoalError('invalidColumnReference', message);
  }

  const { conditions, columns } = bindMatch(binder, join, sides, outer);
  for (const condition of conditions) binder.mention(condition);
  const inputs = { left: left.plan, right: right.plan };
  const joined: Join = { kind: 'join', type, ...inputs, keys: [], conditions, lateral };
  const plan = unnestInPlace(binder, joined) ?? joined;
  if (type === 'semi' || type === 'anti') return { ...left, plan };
  return { plan, columns, tables: [...left.tables, ...right.tables] };
}

function clash(a: TableName, b: TableName): boolean {
  const isSameHome = a.schema === b.schema && a.database === b.database;
  return a.text === b.text && (!a.schema || !b.schema || isSameHome);
}

function bindMatch(binder: Binder, join: JoinSyntax, sides: Sides, outer: Scope): Match {
  const { condition, type, offset } = join;
  const columns = [...sides.left.columns, ...sides.right.columns];
  switch (condition.kind) {
    case 'cross':
      return { conditions: [], columns };
    case 'on': {
      const scope = { parent: outer, namespace: new Namespace(columns), clause: 'ON' };
      const predicate = bindPredicate(binder, condition.predicate, scope);
      return { conditions: conjunctsOf(predicate), columns };
    }
    case 'using':
      return bindUsing(condition.columns, type, sides);
    case 'natural': {
      const right = new Namespace(sides.right.columns);
      const names = new Namespace(sides.left.columns)
        .star()
        .map(({ name }) => ({ text: name, offset }))
        .filter((name) => right.find(name));
      return bindUsing(names, type, sides);
    }
  }
}

/** Each pair of columns becomes one, and those come first. */
function bindUsing(names: readonly ast.Name[], type: ast.Join['type'], sides: Sides): Match {
  const left = new Namespace(sides.left.columns);
  const right = new Namespace(sides.right.columns);
  const paired = new Set<NamedColumn>();
  const conditions: Expr[] = [];
  const merged = names.map((name): NamedColumn => {
    const first = usingColumn(left, name, 'left');
    const second = usingColumn(right, name, 'right');
    if (paired.has(first)) {
      const { text, offset } = name;
      throw new ShoalError('duplicateColumn', `USING names "${text}" twice`, { offset });
    }
    paired.add(first).add(second);
    conditions.push(comparison('=', first.expr, second.expr));
    const args = unify([first.expr, second.expr], 'USING');
    const either = coalesce(args[0], args[1]);
    return { name: first.name, expr: type === 'full' ? either : args[type === 'right' ? 1 : 0] };
  });
  const rest = [...left.columns, ...right.columns].map((column) =>
    paired.has(column) ? { ...column, merged: true } : column,
  );
  return { conditions, columns: [...merged, ...rest] };
}

function usingColumn(side: Namespace, name: ast.Name, which: string): NamedColumn {
  const column = side.find(name);
  if (column) return column;
  const names = side.star().map((each) => each.name);
  const message = `column "${name.text}" of USING does not exist in the ${which} table`;
  const hint = didYouMean(name.text, names);
  throw new ShoalError('undefinedColumn', message, { offset: name.offset, hint });
}
