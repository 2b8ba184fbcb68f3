import { counterLines } from './counter-lines.ts';
import { counterNotes, tableNotes } from './counter-notes.ts';
import type { StepProfile } from './document.ts';
import { scanFunnel } from './figures.ts';

/** The plan as a tree, with estimates beside what was counted. */
export function stepLines(steps: readonly StepProfile[], isVerbose = false): string[] {
  const lines: string[] = [];
  const unprinted = new Map(steps.map((step) => [step.id, step]));

  function print(step: StepProfile, depth: number): void {
    unprinted.delete(step.id);
    const isRepeat = step.exchange?.repeats !== undefined;
    const margin = depth === 0 ? '' : `${'   '.repeat(depth - 1)}-> `;
    const id = isVerbose ? `  [step ${step.id}]` : '';
    const isUnread = depth === 0 && step.kind === 'exchange';
    const remark = isRepeat ? ', as above' : isUnread ? ', which the final plan does not read' : '';
    lines.push(`${margin}${step.label}${remark}${rowsNote(step)}${id}`);
    const notes = [
      ...step.details,
      // Every result comes to the leader: only what moves between nodes is worth a note.
      ...counterNotes(
        step.kind === 'gather' ? { ...step.counters, BytesReceived: 0 } : step.counters,
      ),
      ...funnelNote(step),
      ...spreadNote(step, isVerbose),
      ...(isVerbose ? counterLines(step.counters) : tableNotes(step)),
    ];
    for (const line of notes) {
      lines.push(`${' '.repeat(margin.length + 2)}${line}`);
    }
    for (const input of isRepeat ? [] : step.inputs) {
      const below = unprinted.get(input);
      if (below) print(below, depth + 1);
    }
  }

  for (const root of unprinted.values()) print(root, 0);
  return lines;
}

/** The exchange that a join builds from has no estimate, and the rows of the step below it. */
function rowsNote({ kind, estimatedRows, actualRows }: StepProfile): string {
  if (kind === 'exchange' && estimatedRows === undefined) return '';
  const figures = [
    ...(estimatedRows === undefined ? [] : [`rows=${estimatedRows}`]),
    ...(actualRows === undefined ? [] : [`actual rows=${actualRows}`]),
  ];
  return figures.length > 0 ? `  (${figures.join(', ')})` : '';
}

function funnelNote(step: StepProfile): string[] {
  const funnel = scanFunnel(step);
  const stages = funnel?.stages.filter(({ dropped }) => dropped > 0) ?? [];
  if (!funnel || stages.length === 0) return [];
  const left = stages.map(({ cause, left }) => `${left} after ${cause}`);
  return [`funnel: ${[`${funnel.total} rows`, ...left].join(' > ')}`];
}

function spreadNote({ kind, rowsByNode }: StepProfile, isVerbose: boolean): string[] {
  const isShown = rowsByNode && (isVerbose || kind === 'exchange');
  return isShown ? [`rows by node: ${rowsByNode.join(', ')}`] : [];
}
