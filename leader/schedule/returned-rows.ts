import type { ExchangeMessage, FirstRows } from '../../shared/task/exchange.ts';

/** What one node sends of a stream's rows without being asked. */
export class ReturnedRows {
  /** Whether the rest is to be fetched, once `next` has given all. */
  hasMore = false;
  private readonly messages: ExchangeMessage[] = [];
  private hasEnded = false;
  private wake = () => {};

  readonly add = ({ messages, hasMore = false }: FirstRows): void => {
    this.messages.push(...messages);
    this.hasMore = hasMore;
    this.wake();
  };

  /** The node has reported, or is lost. */
  end(): void {
    this.hasEnded = true;
    this.wake();
  }

  async next(): Promise<ExchangeMessage | undefined> {
    while (this.messages.length === 0 && !this.hasMore && !this.hasEnded) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
    }
    return this.messages.shift();
  }
}
