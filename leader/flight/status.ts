import { Metadata, type StatusObject, status } from '@grpc/grpc-js';
import { flight } from '../../proto/generated/flight.js';
import { CONDITIONS, ShoalError } from '../../shared/errors/shoal-error.ts';

const ERROR_TRAILER = 'shoal-error-bin';

// Clients refuse trailers above 8 KB, and text is there twice: percent-encoded and in base64.
const MAX_MESSAGE_BYTES = 1400;
const MAX_HINT_BYTES = 300;

/** By a whole SQLSTATE or else by its class. Any other error is the statement's own fault. */
const STATUS_CODES = new Map([
  ['08P01', status.INVALID_ARGUMENT],
  ['08', status.UNAVAILABLE],
  ['0A', status.UNIMPLEMENTED],
  ['26', status.NOT_FOUND],
  ['28', status.UNAUTHENTICATED],
  ['34', status.NOT_FOUND],
  ['42501', status.PERMISSION_DENIED],
  ['42P01', status.NOT_FOUND],
  ['42P07', status.ALREADY_EXISTS],
  ['53', status.RESOURCE_EXHAUSTED],
  ['57014', status.CANCELLED],
  ['57', status.UNAVAILABLE],
  ['58P01', status.NOT_FOUND],
  ['58', status.INTERNAL],
  ['XX', status.INTERNAL],
]);

/** Cuts out the middle, since the end of a message says where the fault is. */
function shorten(text: string, maxBytes: number): string {
  const bytes = Buffer.from(text);
  if (bytes.length <= maxBytes) return bytes.toString();
  const half = maxBytes / 2;
  const [head, tail] = [bytes.subarray(0, half), bytes.subarray(-half)];
  return `${head} ... ${tail}`.replace(/\uFFFD* \.\.\. \uFFFD*/g, ' ... ');
}

/** Any client shows the details; ours reads the trailer. */
export function statusOfError(error: ShoalError): StatusObject {
  const { sqlState } = error;
  const message = shorten(error.message, MAX_MESSAGE_BYTES);
  const hint = error.hint && shorten(error.hint, MAX_HINT_BYTES);
  const metadata = new Metadata();
  const detail = flight.ErrorDetail.encode({ sqlState, message, hint }).finish();
  metadata.set(ERROR_TRAILER, Buffer.from(detail));
  const code = STATUS_CODES.get(sqlState) ?? STATUS_CODES.get(sqlState.slice(0, 2));
  return {
    code: code ?? status.INVALID_ARGUMENT,
    details: `${message}${hint ? `\nHINT: ${hint}` : ''}\nSQLSTATE: ${sqlState}`,
    metadata,
  };
}

/** The error that a leader sent; undefined if the status came from gRPC itself. */
export function errorOfStatus({ metadata }: StatusObject): ShoalError | undefined {
  const [detail] = metadata.get(ERROR_TRAILER);
  if (!(detail instanceof Uint8Array)) return undefined;
  const { sqlState, message, hint } = flight.ErrorDetail.decode(detail);
  const condition = CONDITIONS.get(sqlState) ?? 'internalError';
  return new ShoalError(condition, message, { hint: hint || undefined });
}
