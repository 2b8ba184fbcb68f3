import { expect, test } from 'vitest';
import { challenge, deriveVerifier } from '../../../leader/access/scram.ts';

// The exchange in section 3 of RFC 7677.
const verifier = await deriveVerifier('pencil', Buffer.from('W22ZaJ0SNY7soEsUEjb6gQ==', 'base64'));
const [CLIENTS, SERVERS] = ['rOprNGfwEbeRWgbNEkqO', '%hvYDpWUa2RaTCAfuxFIlj)hNlF$k0'];
const FINAL = `c=biws,r=${CLIENTS}${SERVERS},p=dHzbZapWIk4jUhN+Ute9ytag9zjfMHgsqmmiz7AndVQ=`;
const { serverFirst, verify } = challenge(verifier, `n,,n=user,r=${CLIENTS}`, SERVERS);

test("the standard's example", () => {
  expect(serverFirst).toBe(`r=${CLIENTS}${SERVERS},s=W22ZaJ0SNY7soEsUEjb6gQ==,i=4096`);
  expect(verify(FINAL)).toBe('v=6rriTRBi23WpRR/wtup+mMhUZUn/dB5nLTJRsjl95G4=');
});

test('a proof that is wrong, or from another exchange, is refused', () => {
  expect(verify(FINAL.replace('p=d', 'p=e'))).toBeUndefined();
  expect(() => verify(FINAL.replace('biws', 'eSws'))).toThrow('malformed');
  expect(() => challenge(verifier, `n,,n=user,r=${CLIENTS}`).verify(FINAL)).toThrow('malformed');
  expect(() => challenge(verifier, 'p=tls-unique,,n=,r=a')).toThrow('malformed');
});
