import { X509Certificate } from 'node:crypto';
import { isIP } from 'node:net';
import { checkServerIdentity, createSecureContext, rootCertificates } from 'node:tls';
import {
  type ChannelCredentials,
  Client,
  type ClientReadableStream,
  credentials,
} from '@grpc/grpc-js';
import type { TlsTrust } from './tls.ts';

/** A peer with the caller's own certificate needs no name in it, so a cluster can share one. */
function verifying(host: string, { ca, cert }: TlsTrust): ChannelCredentials {
  const own = cert === undefined ? undefined : new X509Certificate(cert).raw;
  const context = createSecureContext({ ca: ca ?? (cert && [cert, ...rootCertificates]) });
  return credentials.createFromSecureContext(context, {
    checkServerIdentity: (_, peer) =>
      own?.equals(peer.raw) ? undefined : checkServerIdentity(host, peer),
  });
}

/** A channel to `host:port`. It connects at the first call, and is meant to be kept. */
export function dial(address: string, tls?: TlsTrust): Client {
  const host = address.replace(/:\d+$|[[\]]/g, '');
  return new Client(address, tls ? verifying(host, tls) : credentials.createInsecure(), {
    // TLS may not name its server by a number.
    ...(tls && isIP(host) !== 0 && { 'grpc.ssl_target_name_override': 'shoal' }),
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

/** Why a call found no connection, if TLS is why. gRPC tells only in words. */
export function tlsFault({ details }: { readonly details: string }): string | undefined {
  const cause =
    /Last error: (?:Error[^:]*: )?(.*?)(?:\. Resolution note.*)?$/s.exec(details)?.[1] ?? '';
  if (/cert/i.test(cause)) return cause;
  return /wrong version|packet length/.test(cause)
    ? 'the other side does not speak TLS'
    : undefined;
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
