import { Graph, layout } from '@dagrejs/dagre';
import type { StepProfile } from '../../profile/document.ts';
import type { ProfileIndex } from './profile-index.ts';

export const BOX = { width: 224, height: 58 };

/** Of a box's top left corner. */
export interface Place {
  readonly x: number;
  readonly y: number;
}

/** A step, and those that are drawn as its inputs. */
export type Shape = readonly (readonly [step: number, inputs: readonly number[]])[];

/** Whether it only hands its rows on, on the node where they are. */
function isMinor({ kind, exchange, inputs }: StepProfile): boolean {
  return inputs.length === 1 && (kind === 'project' || exchange?.kind === 'local');
}

export function shapeOf(index: ProfileIndex, isShown: (minor: StepProfile) => boolean): Shape {
  const isDrawn = (step: StepProfile) => !isMinor(step) || isShown(step);
  const drawn = (id: number): number[] => {
    const step = index.steps.get(id);
    if (!step) return [];
    return isDrawn(step) ? [id] : drawn(step.inputs[0]);
  };
  return [...index.steps.values()]
    .filter(isDrawn)
    .map(({ id, inputs }) => [id, inputs.flatMap(drawn)]);
}

/** The result is at the top, and the side of a join that probes is on the left. */
export function placesOf(shape: Shape): Map<number, Place> {
  const graph = new Graph().setGraph({ nodesep: 20, ranksep: 22 });
  // Names that are numbers would lose their order among an object's keys.
  const name = (id: number) => `step ${id}`;
  for (const [id] of shape) graph.setNode(name(id), { ...BOX });
  for (const [id, inputs] of shape) {
    for (const input of inputs) graph.setEdge(name(id), name(input), {});
  }
  // The order in which a tree is walked has no crossings to remove.
  layout(graph, { disableOptimalOrderHeuristic: true });
  return new Map(
    shape.map(([id]) => {
      const { x, y } = graph.node(name(id));
      return [id, { x: x - BOX.width / 2, y: y - BOX.height / 2 }];
    }),
  );
}
