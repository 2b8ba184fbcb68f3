import { Client, type ClientReadableStream, credentials } from '@grpc/grpc-js';

/** A channel to `host:port`. It connects at the first call, and is meant to be kept. */
export function dial(address: string): Client {
  return new Client(address, credentials.createInsecure(), {
    'grpc.enable_http_proxy': 0,
    'grpc.service_config_disable_resolution': 1,
    // A shared connection would pass its back-off on to a new channel to the same address.
    'grpc.use_local_subchannel_pool': 1,
    'grpc.enable_retries': 0,
    'grpc.enable_channelz': 0,
    'grpc.max_receive_message_length': -1,
    'grpc-node.flow_control_window': 4 * 2 ** 20,
  });
}

/**
 * Reads a call's messages no faster than they are taken. Leaving early cancels the call, and so
 * does the signal, whose reason is then thrown.
 */
export async function* receive<Message>(
  call: ClientReadableStream<Message>,
  signal?: AbortSignal,
): AsyncGenerator<Message, void, void> {
  const cancel = () => call.cancel();
  // A cancelled call reports an error when nobody is reading any more.
  call.on('error', () => {});
  signal?.addEventListener('abort', cancel);
  try {
    signal?.throwIfAborted();
    for await (const message of call) {
      signal?.throwIfAborted();
      yield message;
    }
  } catch (error) {
    signal?.throwIfAborted();
    throw error;
  } finally {
    signal?.removeEventListener('abort', cancel);
    cancel();
  }
}
