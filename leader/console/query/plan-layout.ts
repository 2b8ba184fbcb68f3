import { hierarchy, tree } from 'd3-hierarchy';
import type { StepProfile } from '../../profile/document.ts';
import type { ProfileIndex } from './profile-index.ts';

export const BOX = { width: 232, height: 58 };
const GAP = { x: 16, y: 22 };

/**
 * A plan is drawn as a tree. A step with several readers is under the first, and the others get a
 * box that refers to it: lines to all of them would cross the whole plan.
 */
interface Branch {
  /** The step's id, unless the box only refers to it. */
  readonly key: string;
  readonly step: number;
  readonly children: readonly Branch[];
}

export interface Place {
  readonly step: number;
  /** The key of the box that reads it. */
  readonly reader?: string;
  /** Of its top left corner. */
  readonly x: number;
  readonly y: number;
}

/** Whether it only hands its rows on, on the node where they are. */
function isMinor({ kind, exchange, inputs }: StepProfile): boolean {
  return inputs.length === 1 && (kind === 'project' || exchange?.kind === 'local');
}

export function treesOf(
  { steps }: ProfileIndex,
  isShown: (minor: StepProfile) => boolean,
): Branch[] {
  const drawn = new Set<number>();
  let references = 0;
  function grow(id: number): Branch[] {
    const step = steps.get(id);
    if (!step) return [];
    if (isMinor(step) && !isShown(step)) return grow(step.inputs[0]);
    if (drawn.has(id)) return [{ key: `reference ${references++}`, step: id, children: [] }];
    drawn.add(id);
    return [{ key: `${id}`, step: id, children: step.inputs.flatMap(grow) }];
  }
  const read = new Set([...steps.values()].flatMap(({ inputs }) => inputs));
  return [...steps.keys()].filter((id) => !read.has(id)).flatMap(grow);
}

/** By key. The result is at the top, and the side of a join that probes is on the left. */
export function placesOf(trees: readonly Branch[]): Map<string, Place> {
  const [across, down] = [BOX.width + GAP.x, BOX.height + GAP.y];
  const layout = tree<Branch>()
    .nodeSize([across, down])
    .separation(() => 1);
  const [, ...boxes] = layout(
    hierarchy<Branch>({ key: '', step: -1, children: trees }),
  ).descendants();
  const left = Math.min(...boxes.map(({ x }) => x));
  return new Map(
    boxes.map(({ data: { key, step }, parent, x, y }) => [
      key,
      { step, reader: parent?.data.key, x: x - left, y: y - down },
    ]),
  );
}
