import { createCipheriv, createDecipheriv, randomBytes, scryptSync } from 'node:crypto';

const CIPHER = 'aes-256-gcm';
const KEY_BYTES = 32;
const NONCE_BYTES = 12;
const TAG_BYTES = 16;

/** Encrypts with a key that comes from the cluster secret. */
export class Seal {
  readonly #clusterSecret: string;
  readonly #salt: string;
  #key: Buffer | undefined;

  constructor(clusterSecret: string, salt: string) {
    this.#clusterSecret = clusterSecret;
    this.#salt = salt;
  }

  close(text: string): string {
    const nonce = randomBytes(NONCE_BYTES);
    const cipher = createCipheriv(CIPHER, this.#derived(), nonce);
    const body = Buffer.concat([cipher.update(text), cipher.final()]);
    return Buffer.concat([nonce, cipher.getAuthTag(), body]).toString('base64');
  }

  /** Undefined if it was closed with another cluster secret. */
  open(sealed: string): string | undefined {
    const bytes = Buffer.from(sealed, 'base64');
    const bodyStart = NONCE_BYTES + TAG_BYTES;
    const cipher = createDecipheriv(CIPHER, this.#derived(), bytes.subarray(0, NONCE_BYTES));
    cipher.setAuthTag(bytes.subarray(NONCE_BYTES, bodyStart));
    try {
      return Buffer.concat([cipher.update(bytes.subarray(bodyStart)), cipher.final()]).toString();
    } catch {
      return undefined;
    }
  }

  /** Slow on purpose, since a person may have chosen the cluster secret; so only when first needed. */
  #derived(): Buffer {
    this.#key ??= scryptSync(this.#clusterSecret, this.#salt, KEY_BYTES);
    return this.#key;
  }
}
