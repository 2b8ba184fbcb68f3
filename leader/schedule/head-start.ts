import type { Premise } from '../../shared/task/stream-task.ts';
import type { Save } from '../distribute/physical-plan.ts';
import type { DealtStream } from './deal-stream.ts';
import type { QueryRun } from './query-run.ts';
import { type Cargo, Shipment } from './shipment.ts';

/** With more, a round trip no longer matters, and saves that are freed a stream late might. */
const MAX_SAVED_BYTES = 32 << 20;

interface Sequel extends Cargo {
  /** What its code assumes of the stream before. */
  readonly ranges: Premise['ranges'];
}

/** For each kept stream, the one that came next when it last ran. */
const sequels = new WeakMap<DealtStream, Sequel>();

const savesOf = ({ sinkFacts }: DealtStream) =>
  [...sinkFacts.keys()].filter((sink) => sink.kind === 'save');

/**
 * An only node waits for no peer, so it can go on to a kept plan's next stream while the leader is
 * still reading its report. The leader then plans as ever, and takes that stream over if it is the same.
 */
export class HeadStart {
  /** The last stream, if it is kept and only fills saves. */
  private last: DealtStream | undefined;
  private ahead: { readonly prepared: DealtStream; readonly shipment: Shipment } | undefined;

  constructor(private readonly run: QueryRun) {}

  /** `kept` is the stream as later runs will get it. */
  ship(cargo: Cargo, kept: DealtStream | undefined): Shipment {
    const usable = this.suitsQuery() ? kept : undefined;
    // Rows from the leader go with a task, which therefore cannot go before them.
    const foreseeable = this.run.hasUploads ? undefined : usable;
    const shipment = this.takeOver(foreseeable) ?? new Shipment(this.run, cargo);
    if (this.last) this.learn(this.last, foreseeable && { ...cargo, prepared: foreseeable });
    this.last = usable && savesOf(usable).length === usable.sinkFacts.size ? usable : undefined;
    const sequel = this.last && sequels.get(this.last);
    if (sequel) {
      const premise = { stream: shipment.stream, ranges: sequel.ranges };
      this.ahead = { prepared: sequel.prepared, shipment: new Shipment(this.run, sequel, premise) };
    }
    return shipment;
  }

  private suitsQuery(): boolean {
    const { nodes, context, state } = this.run;
    return nodes.length === 1 && context.useCodeCache && !state.isRecursive;
  }

  private takeOver(kept: DealtStream | undefined): Shipment | undefined {
    const { ahead, run } = this;
    this.ahead = undefined;
    if (!ahead) return undefined;
    if (ahead.prepared === kept) return ahead.shipment;
    run.nodes[0].stop(run.id, ahead.shipment.stream);
    run.state.discard(savesOf(ahead.prepared));
    return undefined;
  }

  private learn(last: DealtStream, next: Cargo | undefined): void {
    const { leaves } = this.run.state;
    const saves = savesOf(last);
    const bytesOf = (save: Save) => leaves.get(save)?.reports?.[0].bytes ?? Infinity;
    if (!next || saves.some((save) => bytesOf(save) > MAX_SAVED_BYTES)) {
      sequels.delete(last);
    } else if (sequels.get(last)?.prepared !== next.prepared) {
      sequels.set(last, { ...next, ranges: saves.flatMap((save) => this.rangesOf(save)) });
    }
  }

  private rangesOf(save: Save): Premise['ranges'] {
    const { buffer } = save;
    return this.run.state
      .factsOf(save)
      .flatMap(({ seen }, column) =>
        seen ? { buffer, column, min: Number(seen.min), max: Number(seen.max) } : [],
      );
  }
}
