// SCRAM-SHA-256 (RFC 5802 and 7677), without channel binding, and PostgreSQL's form of a verifier.

import { createHash, createHmac, pbkdf2, randomBytes, timingSafeEqual } from 'node:crypto';
import { promisify } from 'node:util';
import { ShoalError } from '../../shared/errors/shoal-error.ts';

export const SCRAM_MECHANISM = 'SCRAM-SHA-256';

const ITERATIONS = 4096;
const SALT_BYTES = 16;
const KEY_BYTES = 32;
/** Six digits of iterations at most, since the leader runs them for a Basic login. */
const VERIFIER = /^SCRAM-SHA-256\$([1-9]\d{0,5}):([\w+/]+=*)\$([\w+/]{43}=):([\w+/]{43}=)$/;
const CLIENT_FIRST = /^([ny],,)(n=[^,]*,r=([!-+\--~]+)(?:,.*)?)$/s;
const CLIENT_FINAL = /^(c=([^,]*),r=([^,]*)(?:,.*)?),p=([\w+/]{43}=)$/s;

/** Enough to check a password, and not enough to log in. */
export interface Verifier {
  readonly iterations: number;
  readonly salt: Buffer;
  readonly storedKey: Buffer;
  readonly serverKey: Buffer;
}

const hmac = (key: Uint8Array | string, text: string) =>
  createHmac('sha256', key).update(text).digest();
const sha256 = (bytes: Uint8Array) => createHash('sha256').update(bytes).digest();

/** The mappings of SASLprep, which clients apply too. */
function prepared(password: string): string {
  return password
    .replace(/[\p{Zs}\u200b]/gu, ' ')
    .replace(/[\u00ad\u1806\u200c\u2060\ufeff]|\u200d|\u034f|[\u180b-\u180d]|[\ufe00-\ufe0f]/g, '')
    .normalize('NFKC');
}

export async function deriveVerifier(
  password: string,
  salt: Buffer = randomBytes(SALT_BYTES),
  iterations = ITERATIONS,
): Promise<Verifier> {
  const salted = await promisify(pbkdf2)(prepared(password), salt, iterations, KEY_BYTES, 'sha256');
  const storedKey = sha256(hmac(salted, 'Client Key'));
  return { iterations, salt, storedKey, serverKey: hmac(salted, 'Server Key') };
}

/** No password fits it. Its salt is the same each time, as a real user's is. */
export function decoyVerifier(seed: string, user: string): Verifier {
  const salt = hmac(seed, `decoy salt:${user}`).subarray(0, SALT_BYTES);
  const key = randomBytes(KEY_BYTES);
  return { iterations: ITERATIONS, salt, storedKey: key, serverKey: key };
}

export function formatVerifier({ iterations, ...parts }: Verifier): string {
  const [salt, stored, server] = [parts.salt, parts.storedKey, parts.serverKey].map((bytes) =>
    bytes.toString('base64'),
  );
  return `${SCRAM_MECHANISM}$${iterations}:${salt}$${stored}:${server}`;
}

export function parseVerifier(text: string): Verifier | undefined {
  const [, iterations, ...parts] = VERIFIER.exec(text) ?? [];
  if (iterations === undefined) return undefined;
  const [salt, storedKey, serverKey] = parts.map((part) => Buffer.from(part, 'base64'));
  return { iterations: Number(iterations), salt, storedKey, serverKey };
}

export async function fitsPassword(verifier: Verifier, password: string): Promise<boolean> {
  const { storedKey } = await deriveVerifier(password, verifier.salt, verifier.iterations);
  return timingSafeEqual(storedKey, verifier.storedKey);
}

interface ScramChallenge {
  readonly serverFirst: string;
  /** Gives the server's last message, or undefined if the proof is wrong. */
  verify(clientFinal: string): string | undefined;
}

export function challenge(
  verifier: Verifier,
  clientFirst: string,
  serverNonce = randomBytes(18).toString('base64'),
): ScramChallenge {
  const [, header, bare, clientNonce] = CLIENT_FIRST.exec(clientFirst) ?? malformed();
  const nonce = clientNonce + serverNonce;
  const serverFirst = `r=${nonce},s=${verifier.salt.toString('base64')},i=${verifier.iterations}`;
  return {
    serverFirst,
    verify(clientFinal) {
      const [, unproved, binding, echo, proof] = CLIENT_FINAL.exec(clientFinal) ?? malformed();
      if (binding !== btoa(header) || echo !== nonce) malformed();
      const transcript = `${bare},${serverFirst},${unproved}`;
      const signature = hmac(verifier.storedKey, transcript);
      const clientKey = Buffer.from(proof, 'base64').map((byte, at) => byte ^ signature[at]);
      if (!timingSafeEqual(sha256(clientKey), verifier.storedKey)) return undefined;
      return `v=${hmac(verifier.serverKey, transcript).toString('base64')}`;
    },
  };
}

function malformed(): never {
  throw new ShoalError('protocolViolation', 'malformed SCRAM message');
}
