import {
  type BuiltInEdge,
  Controls,
  Handle,
  MiniMap,
  type Node,
  type NodeProps,
  Panel,
  Position,
  ReactFlow,
} from '@xyflow/react';
import { useMemo, useState } from 'react';
import type { StepProfile } from '../../profile/document.ts';
import { shortCount } from '../format.ts';
import { queryLink } from '../route.ts';
import { BOX, type Place, placesOf, treesOf } from './plan-layout.ts';
import type { ProfileIndex, Segment } from './profile-index.ts';
import { useCamera } from './use-camera.ts';

/** A plan of more steps gets a map. */
const SMALL_PLAN = 14;

type Box = Node<{
  step: StepProfile;
  segment?: Segment;
  link: string;
  marks: string;
  hasAdvice: boolean;
  isFarOut: boolean;
}>;

const NODE_TYPES = { step: StepBox, reference: ReferenceBox };

/** Stated, since React Flow forgets what it measured at each render, and may then draw no lines. */
const GEOMETRY = {
  ...BOX,
  measured: BOX,
  handles: [
    { type: 'source', position: Position.Top, x: BOX.width / 2 - 0.5, y: 0 },
    { type: 'target', position: Position.Bottom, x: BOX.width / 2 - 0.5, y: BOX.height - 1 },
  ],
} satisfies Partial<Box>;

export function PlanGraph({ index, chosen }: { index: ProfileIndex; chosen?: number }) {
  const [showsAll, setShowsAll] = useState(false);
  const trees = treesOf(
    index,
    ({ id }) => showsAll || id === chosen || index.adviceOn(id).length > 0,
  );
  // A running query's figures change every second, and its shape seldom.
  const shape = JSON.stringify(trees);
  const places = useMemo(() => placesOf(JSON.parse(shape)), [shape]);
  const fused = chosen === undefined ? [] : (index.segmentsOf(chosen)[0]?.steps ?? []);
  const nodes = [...places].flatMap(([key, { step: id, x, y }]): Box[] => {
    const step = index.steps.get(id);
    if (!step) return [];
    const data = {
      step,
      segment: index.segmentsOf(id)[0],
      link: queryLink(index.profile.queryId, 'plan', id),
      marks: id === chosen ? 'chosen' : fused.includes(id) ? 'fused' : '',
      hasAdvice: index.adviceOn(id).length > 0,
      isFarOut: index.isFarOut(step),
    };
    const type = key === `${id}` ? 'step' : 'reference';
    return [{ id: key, type, position: { x, y }, data, ...GEOMETRY }];
  });
  const busiest = index.busiestFirst[0]?.steps.filter((id) => places.has(`${id}`)) ?? [];
  const { ref, onInit } = useCamera(places, chosen, busiest[Math.floor(busiest.length / 2)]);
  return (
    <ReactFlow
      ref={ref}
      onInit={onInit}
      nodes={nodes}
      edges={edgesOf(places, index)}
      nodeTypes={NODE_TYPES}
      nodesDraggable={false}
      nodesConnectable={false}
      nodesFocusable={false}
      edgesFocusable={false}
      minZoom={0.05}
      maxZoom={1.5}
      panOnScroll
      onPaneClick={() => location.assign(queryLink(index.profile.queryId, 'plan'))}
    >
      <Panel position="top-left">
        <label>
          <input type="checkbox" checked={showsAll} onChange={() => setShowsAll(!showsAll)} /> Every
          step
        </label>
      </Panel>
      <Controls showInteractive={false} />
      {nodes.length > SMALL_PLAN && (
        <MiniMap<Box>
          style={{ width: 200, height: 110 }}
          pannable
          zoomable
          nodeClassName={({ data }) => heatOf(data.segment)}
        />
      )}
    </ReactFlow>
  );
}

/** The more rows, the thicker. */
function edgesOf(places: ReadonlyMap<string, Place>, { steps }: ProfileIndex): BuiltInEdge[] {
  return [...places].flatMap(([key, { step, reader }]) => {
    if (!reader) return [];
    const style = { strokeWidth: 1 + 0.7 * Math.log10(1 + (steps.get(step)?.actualRows ?? 0)) };
    const pathOptions = { offset: 0, borderRadius: 8 };
    return {
      id: key,
      source: key,
      target: reader,
      type: 'smoothstep',
      pathOptions,
      style,
      selectable: false,
    };
  });
}

function heatOf(segment?: Segment): string {
  const share = segment?.share ?? 0;
  return share >= 0.25 ? 'hot' : share >= 0.08 ? 'warm' : '';
}

function StepBox({ data: { step, segment, link, marks, hasAdvice, isFarOut } }: NodeProps<Box>) {
  const { label, details, actualRows, estimatedRows } = step;
  return (
    <a className={`step ${heatOf(segment)} ${marks}`} href={link} draggable={false}>
      <Handle type="source" position={Position.Top} />
      <span className="line">
        <b className="name" title={label}>
          {label}
        </b>
        {hasAdvice && (
          <span className="alert" title="There is advice on this step">
            !
          </span>
        )}
      </span>
      <span className="name muted" title={details.join('\n')}>
        {details[0]}
      </span>
      <span className="line">
        <span>
          {actualRows === undefined
            ? 'no count'
            : `${shortCount(actualRows)} ${actualRows === 1 ? 'row' : 'rows'}`}
        </span>
        {estimatedRows !== undefined && (
          <span className={isFarOut ? 'far-out' : 'muted'}>est. {shortCount(estimatedRows)}</span>
        )}
        {segment && (
          <span className="last share" title={`${segment.name}'s share of the slices' time`}>
            S{segment.id} · {segment.share < 0.01 ? '<1' : Math.round(segment.share * 100)}%
          </span>
        )}
      </span>
      <Handle type="target" position={Position.Bottom} />
    </a>
  );
}

function ReferenceBox({ data: { step, link } }: NodeProps<Box>) {
  return (
    <a className="step reference" href={link} draggable={false}>
      <Handle type="source" position={Position.Top} />
      <span className="muted">The same rows as</span>
      <b className="name">{step.label}</b>
      <span className="name muted">{step.details[0]}</span>
    </a>
  );
}
