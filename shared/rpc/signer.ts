import { createHmac, randomBytes, timingSafeEqual } from 'node:crypto';

/** A signature made for one purpose is worthless for any other. */
type Purpose = 'pass' | 'node' | 'leader' | 'probe' | 'probed' | 'fetch' | 'code' | 'code key';

type Part = string | Uint8Array;

/** Proves knowledge of the cluster secret without giving it away. */
export class Signer {
  readonly #secret: string;

  constructor(secret: string) {
    this.#secret = secret;
  }

  sign(purpose: Purpose, ...parts: Part[]): Buffer {
    const hmac = createHmac('sha256', this.#secret);
    for (const part of [purpose, ...parts]) hmac.update(`${Buffer.byteLength(part)}:`).update(part);
    return hmac.digest();
  }

  verify(signature: Uint8Array, purpose: Purpose, ...parts: Part[]): boolean {
    const expected = this.sign(purpose, ...parts);
    return signature.length === expected.length && timingSafeEqual(signature, expected);
  }
}

export const SIGNATURE_BYTES = 32;

export function newChallenge(): Buffer {
  return randomBytes(32);
}
