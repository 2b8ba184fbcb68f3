import type {
  JoinNode,
  PhysicalPlan,
  Save,
  ScanNode,
  WritesNode,
} from '../distribute/physical-plan.ts';
import type { Sink } from '../distribute/segments.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';
import type { AggregateCall, JoinKind, OrderKey } from '../plan/plan.ts';
import { printExpr } from '../plan/print-expr.ts';
import { printWindowCall } from '../plan/print-window.ts';
import { planScan } from '../schedule/prepare-segments.ts';

export type NameOf = (id: ColumnId) => string;

const MAX_ITEMS = 12;

const JOIN_WORDS: Readonly<Record<JoinKind, string>> = {
  inner: '',
  left: 'Left ',
  right: 'Right ',
  full: 'Full ',
  semi: 'Semi ',
  anti: 'Anti ',
  rightSemi: 'Right Semi ',
  rightAnti: 'Right Anti ',
  mark: 'Mark ',
  single: 'Single ',
};

const PHASE_WORDS = { partial: 'Partial ', final: 'Final ', whole: '' } as const;

const WRITE_WORDS = {
  insert: 'Insert into',
  delete: 'Delete from',
  export: 'Unload to',
  analyze: 'Analyze',
} as const;

/** A step's headline, and the lines that go under it. */
interface Description {
  readonly title: string;
  readonly details: readonly string[];
}

function detail(label: string, items: readonly string[], separator = ', '): string[] {
  if (items.length === 0) return [];
  const more = items.length > MAX_ITEMS ? [`${items.length - MAX_ITEMS} more`] : [];
  return [`${label}: ${[...items.slice(0, MAX_ITEMS), ...more].join(separator)}`];
}

export function describeStep(
  step: Exclude<PhysicalPlan, WritesNode> | Sink,
  nameOf: NameOf,
): Description {
  const print = (expr: Expr) => printExpr(expr, nameOf);
  const order = (keys: readonly OrderKey[]) =>
    detail(
      'order',
      keys.map((key) => printOrderKey(key, nameOf)),
    );
  switch (step.kind) {
    case 'scan':
      return describeScan(step);
    case 'values':
      return { title: 'Values', details: [] };
    case 'read':
    case 'save':
      return describeSave(step.kind === 'read' ? step.save : step, nameOf);
    case 'filter':
      return {
        title: 'Filter',
        details: detail('where', printConjuncts(step.conjuncts, nameOf), ' AND '),
      };
    case 'project': {
      const items = step.items.map(({ column, expr }) => `${nameOf(column.id)} = ${print(expr)}`);
      return { title: 'Project', details: detail('computes', items) };
    }
    case 'join':
      return describeJoin(step, nameOf);
    case 'aggregate':
      return {
        title: `${PHASE_WORDS[step.phase]}${step.keys.length > 0 ? 'Hash ' : ''}Aggregate`,
        details: [
          ...detail(
            'group by',
            step.keys.map((key) => print(key.expr)),
          ),
          ...detail(
            'computes',
            step.calls.map((call) => printCall(call, nameOf)),
          ),
        ],
      };
    case 'window': {
      const ties = step.withTies ? ' with ties' : '';
      const top = step.top === undefined ? '' : `, Top-N ${step.top}${ties} of each partition`;
      return {
        title: `Window${top}${step.isSorted ? ', already sorted' : ''}`,
        details: [
          ...detail('partition by', step.partitionBy.map(nameOf)),
          ...order(step.orderBy),
          ...detail(
            'computes',
            step.calls.map((call) => printWindowCall(call, nameOf)),
          ),
        ],
      };
    }
    case 'unnest':
      return {
        title: 'Unnest',
        details: detail(
          'lists',
          step.lists.map(({ list }) => nameOf(list)),
        ),
      };
    case 'recursive':
      return { title: `Recursive Union${step.distinct ? '' : ' All'}`, details: [] };
    case 'lastRows':
      return { title: 'Rows of the last round', details: [] };
    case 'write':
      return {
        title: `${WRITE_WORDS[step.target.kind]} ${step.target.name}`,
        details: order(step.order),
      };
    case 'union':
      return { title: 'Union All', details: [] };
    case 'gather': {
      const sort = step.limit === undefined ? 'Sort' : `Top-N ${step.limit}`;
      const first = step.limit === undefined ? '' : ` first ${step.limit}`;
      const title = step.order.length > 0 ? `${sort}, Merge on leader` : `Return${first} to leader`;
      return { title, details: order(step.order) };
    }
    case 'sort':
      return {
        title: step.limit === undefined ? 'Sort' : `Top-N ${step.limit}`,
        details: order(step.order),
      };
    case 'limit':
      return {
        title: `Limit ${step.limit ?? 'ALL'}${step.offset > 0 ? ` offset ${step.offset}` : ''}`,
        details: [],
      };
  }
}

function describeScan(scan: ScanNode): Description {
  const names = scan.columns.map(({ name }) => name);
  const query = scan.source.isRemote ? [`remote query: ${planScan(scan).query}`] : [];
  return { title: `Scan ${scan.source.name}`, details: [...detail('columns', names), ...query] };
}

function routingNames({ routing, partitionBy }: Save, nameOf: NameOf): string[] {
  switch (routing?.by) {
    case 'distkey':
      return [`bucket of ${nameOf(routing.column)}`];
    case 'value':
      return ['bucket of data file'];
    case 'turn':
      return ['turns'];
    case 'range':
      return [`range of ${routing.order.map((key) => nameOf(key.column)).join(', ')}`];
    default:
      return partitionBy.map(nameOf);
  }
}

function describeSave(save: Save, nameOf: NameOf): Description {
  const { part, buffer, input, within } = save;
  const title = { local: 'Save', all: 'Broadcast', buckets: 'Distribute' }[part];
  const buckets = within ? [[...new Set([within[0], within[1] - 1])].join(' to ')] : [];
  return {
    title: `${title} #${buffer}${input.site === 'leader' ? ' from leader' : ''}`,
    details: [...detail('partition by', routingNames(save, nameOf)), ...detail('buckets', buckets)],
  };
}

function describeJoin(
  { type, keys, conditions, distribution }: JoinNode,
  nameOf: NameOf,
): Description {
  const print = (expr: Expr) => printExpr(expr, nameOf);
  const equalities = keys.map(
    ({ probe, build, nullsMatch }) =>
      `${print(probe)} ${nullsMatch ? 'IS NOT DISTINCT FROM' : '='} ${nameOf(build)}`,
  );
  return {
    title: `${keys.length > 0 ? 'Hash' : 'Nested Loop'} ${JOIN_WORDS[type]}Join ${distribution}`,
    details: [
      ...detail('keys', equalities, ' AND '),
      ...detail('where', printConjuncts(conditions, nameOf), ' AND '),
    ],
  };
}

function printConjuncts(conjuncts: readonly Expr[], nameOf: NameOf): string[] {
  return conjuncts.map((expr) => {
    const text = printExpr(expr, nameOf);
    return expr.kind === 'or' && conjuncts.length > 1 ? `(${text})` : text;
  });
}

function printCall({ name, args, filter }: AggregateCall, nameOf: NameOf): string {
  const call = `${name}(${args.map((arg) => printExpr(arg, nameOf)).join(', ') || '*'})`;
  return filter ? `${call} FILTER (WHERE ${printExpr(filter, nameOf)})` : call;
}

function printOrderKey({ column, descending, nullsFirst }: OrderKey, nameOf: NameOf): string {
  const nulls = nullsFirst === descending ? '' : ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
  return `${nameOf(column)}${descending ? ' DESC' : ''}${nulls}`;
}
