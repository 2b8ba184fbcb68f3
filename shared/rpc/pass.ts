// gRPC holds a whole message before a handler sees it. A header that only the cluster's own
// processes can make lets a server turn strangers away first. It proves nothing else: it could be
// replayed, so each call still has its own proof.

import { Metadata, status } from '@grpc/grpc-js';
import type { Gate } from './server.ts';
import type { Signer } from './signer.ts';

const HEADER = 'shoal-pass-bin';

export function withPass(signer: Signer): Metadata {
  const headers = new Metadata();
  headers.set(HEADER, signer.sign('pass'));
  return headers;
}

export function passGate(signer: Signer, refusal: string): Gate {
  return ({ metadata }) => {
    const [pass] = metadata.get(HEADER);
    if (pass instanceof Uint8Array && signer.verify(pass, 'pass')) return undefined;
    const details = pass ? refusal : 'it shows no cluster secret, and may be of an older build';
    return { code: status.UNAUTHENTICATED, details };
  };
}
