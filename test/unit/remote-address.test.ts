import { describe, expect, it } from 'vitest';
import { parseAddress } from '../../shared/remote/address.ts';
import { failureOf } from '../harness/failure.ts';

const parse = (target: string, type = 'postgres', secret = {}) =>
  parseAddress(type, target, secret, 'crm');

describe('the address of a database', () => {
  it.each([
    ['postgres', 'postgresql://ann:s%20t@db:6000/crm'],
    ['postgres', ' postgres://db:6000/crm?user=ann&password=s%20t '],
    ['postgres', 'postgresql+psycopg2://ann:s t@db:6000/crm?client_encoding=utf8'],
    ['postgres', 'jdbc:postgresql://db:6000/crm?user=ann&password=s%20t'],
    ['postgres', "host=db port=6000 dbname=crm user=ann password='s t'"],
    ['postgres', 'HOST = db\n port= 6000 dbname =crm user=ann password=s\\ t'],
    ['mysql', 'mysql://ann:s%20t@db:6000/crm?charset=utf8mb4'],
    ['mysql', 'host=db port=6000 database=crm user=ann passwd="s t"'],
  ])('reads the %s address %s', (type, target) => {
    const address = { host: 'db', port: 6000, database: 'crm', user: 'ann', password: 's t' };
    expect(parse(target, type)).toMatchObject(address);
  });

  it.each(['p@ss', 'a/b', '123/x', 'a#b', 'what?', 'a:b', '100%', 'a+b', 'é'])(
    'takes the bare password %s in a URL',
    (password) => {
      const address = parse(`postgres://ann:${password}@db/crm?application_name=a@b`);
      expect(address).toMatchObject({ password, host: 'db', port: 5432, applicationName: 'a@b' });
    },
  );

  it('takes IPv6 hosts, empty values and bare names', () => {
    expect(parse('mysql://ann@[::1]/', 'mysql')).toMatchObject({ host: '::1', port: 3306 });
    expect(parse('password= user=ann')).toMatchObject({ user: 'ann', password: undefined });
    expect(parse('crm', 'postgres', { user: 'ann' }).database).toBe('crm');
  });

  it('fills in from a secret', () => {
    const secret = { host: 'db', database: 'other', user: 'ann', password: 'x' };
    const address = parse('dbname=crm', 'postgres', secret);
    expect(address).toMatchObject({ ...secret, database: 'crm' });
  });

  it.each([
    ['', 'prefer'],
    ['sslmode=disable', 'disable'],
    ['ssl-mode=REQUIRED', 'require'],
    ['ssl_mode=verify_identity', 'verify-full'],
    ['ssl_ca=ca.pem', 'verify-ca'],
    ['sslrootcert=system', 'verify-full'],
  ])('takes "%s" for the mode %s', (settings, mode) => {
    expect(parse(`user=ann ${settings}`).tls.mode).toBe(mode);
  });

  it.each([
    ['user=ann password=open sesame', 'key=value'],
    ['user=ann password=open sesame=1', 'after the password'],
    ["user=ann password='sesame", 'key=value'],
    ['user=ann password=sesame hots=db', 'unknown setting'],
    ['hots=db password=sesame', '"hots"'],
    ['postgres://ann:sesame/crm', 'port'],
    ['mysql://ann:sesame@db', 'scheme'],
    ['host=/var/run/postgresql password=sesame', 'socket'],
    ['user=ann sslmode=sesame', 'sslmode'],
  ])('refuses %s without showing it', async (target, reason) => {
    const { sqlState, text } = await failureOf(
      (async () => parse(target, 'postgres', { user: 'u' }))(),
    );
    expect([sqlState, text.includes('sesame')]).toEqual(['22023', false]);
    expect(text).toContain(reason);
  });
});
