// Counts the two ends of an exchange. A node may serve rows after it has reported its stream, so
// a sender's counters travel with its messages, and its reader reports them.

import type { ExchangeMessage } from './exchange.ts';
import { PROFILING } from './profiling.ts';
import { addCounters, type Counters } from './stream-report.ts';
import { addTime, startTimer } from './timers.ts';

/** Counts a batch whose encoding began at `started`. The message takes over all that `unsent` holds. */
export function countedMessage(
  message: Omit<ExchangeMessage, 'sent'>,
  started: number,
  unsent: Counters = {},
): ExchangeMessage {
  const sent = { ...unsent, BytesSent: message.batch.length };
  for (const name in unsent) delete unsent[name];
  addTime(sent, 'SerializeBatchTime', started);
  return { ...message, sent };
}

/** Passes on the messages of one fetch. Each counts at once, since a reader may never see the end. */
export async function* countArrivals(
  messages: AsyncIterable<ExchangeMessage>,
  counters: Counters,
): AsyncGenerator<ExchangeMessage> {
  addCounters(counters, { BytesSent: 0, BytesReceived: 0 });
  let isFirst = true;
  let started = startTimer();
  for await (const message of messages) {
    if (PROFILING && isFirst)
      addCounters(counters, { FirstBatchArrivalWaitTime: performance.now() - started });
    isFirst = false;
    addTime(counters, 'DataArrivalWaitTime', started);
    addCounters(counters, { ...message.sent, BytesReceived: message.batch.length });
    yield message;
    started = startTimer();
  }
  addTime(counters, 'DataArrivalWaitTime', started);
}
