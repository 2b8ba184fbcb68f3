import type { ReactFlowInstance, Viewport } from '@xyflow/react';
import { useEffect, useEffectEvent, useRef, useState } from 'react';
import { BOX, type Place } from './plan-layout.ts';

/** Below it, the boxes' text is too small to read. */
const READABLE_ZOOM = 0.75;
const PARTIAL_ZOOM = 0.85;
const MARGIN = 14;

type Places = ReadonlyMap<string, Place>;

/** Shows the whole plan if it is then readable. Else it shows the chosen step, or `fallback`. */
export function useCamera(places: Places, chosen?: number, fallback?: number) {
  const ref = useRef<HTMLDivElement>(null);
  const [flow, onInit] = useState<Pick<ReactFlowInstance, 'getViewport' | 'setViewport'>>();

  const frame = useEffectEvent((all: Places) => {
    const focus = all.get(`${chosen ?? fallback}`) ?? [...all.values()][0];
    if (ref.current) void flow?.setViewport(framing(all, focus, ref.current));
  });
  const reveal = useEffectEvent((id: number) => {
    const place = places.get(`${id}`);
    if (!place || !flow || !ref.current) return;
    if (!isReadable(place, flow.getViewport(), ref.current)) frame(places);
  });
  useEffect(() => {
    if (flow) frame(places);
  }, [flow, places]);
  useEffect(() => {
    if (chosen !== undefined) reveal(chosen);
  }, [chosen]);
  return { ref, onInit };
}

function framing(places: Places, focus: Place, { clientWidth, clientHeight }: Element): Viewport {
  const right = Math.max(...[...places.values()].map(({ x }) => x + BOX.width));
  const bottom = Math.max(...[...places.values()].map(({ y }) => y + BOX.height));
  const fitting = Math.min(
    1,
    (clientWidth - 2 * MARGIN) / right,
    (clientHeight - 2 * MARGIN) / bottom,
  );
  const zoom = fitting >= READABLE_ZOOM ? fitting : PARTIAL_ZOOM;
  // It centres the plan where that fits, and else the focus, as far as the plan reaches.
  const offset = (middle: number, extent: number, room: number) => {
    const spare = room - extent * zoom;
    if (spare >= 0) return spare / 2;
    return Math.min(MARGIN, Math.max(spare - MARGIN, room / 2 - middle * zoom));
  };
  const x = offset(focus.x + BOX.width / 2, right, clientWidth);
  return { x, y: offset(focus.y + BOX.height / 2, bottom, clientHeight), zoom };
}

function isReadable(place: Place, { x, y, zoom }: Viewport, pane: Element): boolean {
  const fits = (start: number, size: number, room: number) =>
    start >= 0 && start + size * zoom <= room;
  return (
    zoom >= READABLE_ZOOM &&
    fits(x + place.x * zoom, BOX.width, pane.clientWidth) &&
    fits(y + place.y * zoom, BOX.height, pane.clientHeight)
  );
}
