import { useRef, useState } from 'react';
import type { Outcome } from '../../server/http/messages.ts';
import { failureOf, run, tell } from '../api.ts';
import type { Script } from './sql-editor.ts';

export interface Run {
  readonly number: number;
  readonly script: Script;
  readonly outcomes: readonly Outcome[];
  readonly hasEnded: boolean;
  /** Of the statement under way. */
  readonly queryId?: number;
}

/** The last script of the editor, as far as it has got. */
export function useRun(onEnd: () => void) {
  const [current, setCurrent] = useState<Run>();
  const isBusy = useRef(false);

  async function start(script: Script): Promise<void> {
    if (isBusy.current) return;
    isBusy.current = true;
    let state: Run = { number: (current?.number ?? 0) + 1, script, outcomes: [], hasEnded: false };
    const update = (change: Partial<Run>) => {
      state = { ...state, ...change };
      setCurrent(state);
    };
    update({});
    try {
      for await (const event of run(script.text)) {
        if (event.kind === 'started') update({ queryId: event.queryId });
        else update({ outcomes: [...state.outcomes, event] });
      }
    } catch (error) {
      const outcome = { elapsedMs: 0, notices: [], error: failureOf(error) };
      update({ outcomes: [...state.outcomes, outcome] });
    }
    update({ hasEnded: true });
    isBusy.current = false;
    onEnd();
  }

  // The request stays open, to tell whether the statement was stopped or had already committed.
  const stop = () => tell('stop').catch(() => {});
  return { current, start, stop };
}
