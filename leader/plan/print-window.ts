import {
  type Frame,
  type FrameBound,
  WHOLE_PARTITION,
  type WindowCall,
  windowOperands,
} from '../../shared/task/window-spec.ts';
import type { ColumnId } from './expr.ts';

type NameOf = (id: ColumnId) => string;

export function printWindowCall(call: WindowCall, nameOf: NameOf): string {
  const withoutFrame = 'frame' in call ? { ...call, frame: WHOLE_PARTITION } : call;
  const args = windowOperands(withoutFrame).map(nameOf).join(', ');
  return [
    `${call.name}(${'distinct' in call && call.distinct ? 'DISTINCT ' : ''}${args}${'descending' in call && call.descending ? ' DESC' : ''})`,
    'ignoreNulls' in call && call.ignoreNulls ? ' IGNORE NULLS' : '',
    'frame' in call ? printFrame(call.frame, nameOf) : '',
  ].join('');
}

function printFrame({ start, end }: Frame, nameOf: NameOf): string {
  if (start.by === 'unbounded' && end.by === 'unbounded') return '';
  return ` from ${printBound(start, 'start', nameOf)} to ${printBound(end, 'end', nameOf)}`;
}

function printBound(bound: FrameBound, side: 'start' | 'end', nameOf: NameOf): string {
  if (bound.by === 'unbounded') return `the ${side}`;
  if (bound.by === 'value') return nameOf(bound.edge);
  const { by, offset } = bound;
  if (offset === 0) return by === 'rows' ? 'this row' : 'its peers';
  return `${Math.abs(offset)} ${by} ${offset < 0 ? 'before' : 'after'}`;
}
