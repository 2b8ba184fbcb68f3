import { useState } from 'react';
import type { SliceProfile, StreamProfile } from '../../profile/document.ts';
import { CODE_ORIGINS } from '../../profile/figures.ts';
import { count, counted, duration, width } from '../format.ts';
import { queryLink } from '../route.ts';
import type { ProfileIndex, Segment } from './profile-index.ts';

const MOST_TICKS = 8;
/** With more segments than fit a screen, those with less of the time are folded away at first. */
const CROWDED = { segments: 16, share: 0.01 };

/** The part of the statement's time that is drawn. */
interface Span {
  readonly startMs: number;
  readonly endMs: number;
}

function placed({ startMs, endMs }: Span, whole: Span) {
  const lengthMs = whole.endMs - whole.startMs;
  return {
    left: width(startMs - whole.startMs, lengthMs),
    width: width(endMs - startMs, lengthMs),
  };
}

function spanOf({ startMs, elapsedMs }: StreamProfile): Span {
  return { startMs, endMs: startMs + elapsedMs };
}

/** At round numbers. */
function ticksOf({ startMs, endMs }: Span): number[] {
  const least = Math.max(endMs - startMs, 0.1) / MOST_TICKS;
  const power = 10 ** Math.floor(Math.log10(least));
  const step = power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
  const first = Math.ceil(startMs / step);
  return Array.from({ length: MOST_TICKS }, (_, at) => (first + at) * step).filter(
    (ms) => ms < endMs - step / 2,
  );
}

export function TimelineTab({ index }: { index: ProfileIndex }) {
  const { plans } = index.profile;
  const spans = plans.flatMap(({ streams }) => streams.map(spanOf));
  if (spans.length === 0) return <p className="empty">No stream has run.</p>;
  const whole = {
    startMs: Math.min(...spans.map(({ startMs }) => startMs)),
    endMs: Math.max(...spans.map(({ endMs }) => endMs)),
  };
  return (
    <section className="timeline scrolls" aria-label="Timeline">
      <div className="row axis">
        <ul className="legend">
          <li>
            <span className="swatch active" /> a slice works
          </li>
          <li>
            <span className="swatch idle" /> it waits, or runs another segment
          </li>
        </ul>
        <span className="number">Active</span>
        <span className="number">Rows in</span>
        <span className="track">
          {ticksOf(whole).map((ms) => (
            <span
              key={ms}
              className="tick"
              style={{ left: placed({ startMs: ms, endMs: ms }, whole).left }}
            >
              {duration(ms)}
            </span>
          ))}
        </span>
      </div>
      {plans.map(({ streams }, plan) =>
        streams.map((stream) => (
          <StreamRows
            key={`${plan} ${stream.id}`}
            index={index}
            plan={plan}
            stream={stream}
            whole={whole}
          />
        )),
      )}
    </section>
  );
}

interface StreamProps {
  readonly index: ProfileIndex;
  readonly plan: number;
  readonly stream: StreamProfile;
  readonly whole: Span;
}

function StreamRows({ index, plan, stream, whole }: StreamProps) {
  const { plans, queryId } = index.profile;
  const [isUnfolded, setUnfolded] = useState(false);
  const segments = index.segmentsByPlan[plan].filter((segment) => segment.stream === stream.id);
  const showsAll = isUnfolded || index.segments.length <= CROWDED.segments;
  const shown = segments.filter(({ share }) => showsAll || share >= CROWDED.share);
  return (
    <>
      <div className="row stream">
        <span className="line">
          <b>
            Stream {stream.id}
            {plans.length > 1 && ` of plan ${plan}`}
          </b>
          <span className="muted">{duration(stream.elapsedMs)}</span>
          {stream.reruns > 0 && <span className="far-out">{counted(stream.reruns, 'rerun')}</span>}
          {shown.length < segments.length && (
            <button type="button" className="quiet" onClick={() => setUnfolded(true)}>
              Show {counted(segments.length - shown.length, 'short segment')}
            </button>
          )}
        </span>
        <span className="track">
          <span className="span" style={placed(spanOf(stream), whole)} />
        </span>
      </div>
      {shown.map((segment) => (
        <SegmentRows key={segment.at} segment={segment} whole={whole} queryId={queryId} />
      ))}
    </>
  );
}

function sliceName({ node, slice }: SliceProfile): string {
  return node < 0 ? 'Leader' : `Node ${node}, slice ${slice}`;
}

function SegmentRows({
  segment,
  whole,
  queryId,
}: {
  segment: Segment;
  whole: Span;
  queryId: number;
}) {
  const [isOpen, setOpen] = useState(false);
  const { id, label, slices, activeMs, inputRows, outputRows, codeOrigin } = segment;
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary className="row">
        <span className="name" title={label}>
          <b>S{id}</b> {label}
        </span>
        <span className="number">{duration(activeMs)}</span>
        <span className="number">{count(inputRows)}</span>
        <span className="track">
          {slices.map((slice) => (
            <Lane key={sliceName(slice)} slice={slice} whole={whole} />
          ))}
        </span>
      </summary>
      {isOpen && (
        <div className="opened">
          {slices.map((slice) => (
            <div key={sliceName(slice)} className="row">
              <span>{sliceName(slice)}</span>
              <span className="number">{duration(slice.activeMs)}</span>
              <span className="number">{count(slice.rows)}</span>
              <span className="track">
                <Lane slice={slice} whole={whole} />
              </span>
            </div>
          ))}
          <p className="muted">
            {label}: {counted(outputRows, 'row')} out.{' '}
            <a href={queryLink(queryId, 'code', segment.at)}>Its code</a> was{' '}
            {CODE_ORIGINS[codeOrigin]}.{' '}
            <a href={queryLink(queryId, 'plan', segment.steps[0] ?? '')}>Show it in the plan</a>
          </p>
        </div>
      )}
    </details>
  );
}

/** When in its span a slice worked is not known, so the share is drawn as a depth of colour. */
function Lane({ slice, whole }: { slice: SliceProfile; whole: Span }) {
  const { startMs, endMs, activeMs, rows } = slice;
  const title = `${sliceName(slice)}: ${duration(startMs)} to ${duration(endMs)}, active for ${duration(activeMs)}, ${counted(rows, 'row')}`;
  return (
    <span className="lane">
      <span className="span idle" style={placed(slice, whole)} title={title}>
        <span
          className="active"
          style={{ opacity: endMs > startMs ? activeMs / (endMs - startMs) : 1 }}
        />
      </span>
    </span>
  );
}
