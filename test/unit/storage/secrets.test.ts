import { describe, expect, test } from 'vitest';
import { secretIn } from '../../../leader/secrets/environment-secret.ts';
import { Secrets } from '../../../leader/secrets/secrets.ts';
import { parse } from '../../../leader/sql/parser.ts';
import { urlOf } from '../../../shared/storage/s3/address.ts';
import { secretFor } from '../../../shared/storage/secret.ts';
import { failureOf } from '../../harness/failure.ts';
import { openWarehouse } from '../../harness/warehouse.ts';

function secretsOf(environment, ...definitions) {
  const secrets = new Secrets(secretIn(environment), { label: 'own', scopes: [] }, undefined);
  const catalog = { all: () => [] };
  for (const each of definitions) {
    secrets.create({ ...parse(`CREATE ${each}`).statement, temporary: true }, { catalog });
  }
  return (path = 's3://b/k') => secretFor(path, secrets.all(catalog));
}

function connect() {
  const session = openWarehouse().then((warehouse) => warehouse.openSession());
  return async (sql) => (await session).execute(sql, [], new AbortController().signal);
}

test('the longest scope wins, then the newest secret, then the environment', () => {
  const find = secretsOf(
    { AWS_REGION: 'ambient' },
    "SECRET deep (TYPE s3, REGION 'deep', SCOPE ['s3://c', 's3://b/x/'])",
    "SECRET old (TYPE s3, REGION 'old', SCOPE 's3://b/')",
    "SECRET new (TYPE s3, REGION 'new', SCOPE 's3://b/')",
    "SECRET IF NOT EXISTS deep (TYPE s3, REGION 'ignored')",
  );
  const paths = ['s3://b/x/1', 's3://c/1', 's3://b/y', 's3://d/1'];
  expect(paths.map((path) => find(path).region)).toEqual(['deep', 'deep', 'new', 'ambient']);
});

test('the chain, which ends at instance metadata, is used only if it or a role was chosen', () => {
  const source = (...args) => secretsOf(...args)().keys?.from;
  expect(source({})).toBeUndefined();
  expect(source({}, "SECRET (TYPE s3, REGION 'r')")).toBeUndefined();
  expect(source({ AWS_PROFILE: 'work' })).toBe('profile');
  expect(source({ AWS_WEB_IDENTITY_TOKEN_FILE: 'token' })).toBe('chain');
  expect(source({}, 'SECRET (TYPE S3, PROVIDER CREDENTIAL_CHAIN)')).toBe('chain');
});

test("a secret has the environment's keys, unless it gives its own or empty ones", () => {
  const environment = { AWS_ACCESS_KEY_ID: 'id', AWS_SECRET_ACCESS_KEY: 'key' };
  const idOf = (options) =>
    secretsOf(environment, `SECRET (TYPE s3, ${options})`)().keys?.accessKeyId;
  expect(["REGION 'r'", "KEY_ID 'A', SECRET 'b'", "KEY_ID ''"].map(idOf)).toEqual([
    'id',
    'A',
    undefined,
  ]);
});

test.each([
  ['b', '', 'https://b.s3.eu-west-1.amazonaws.com/a%20b/%2B'],
  ['b.c', '', 'https://s3.eu-west-1.amazonaws.com/b.c/a%20b/%2B'],
  ['b', ", URL_STYLE 'path'", 'https://s3.eu-west-1.amazonaws.com/b/a%20b/%2B'],
  ['b', ", ENDPOINT 'store:9000', USE_SSL false", 'http://store:9000/b/a%20b/%2B'],
  ['b', ", ENDPOINT 'http://store/s3/', URL_STYLE vhost", 'http://b.store/s3/a%20b/%2B'],
])('bucket %s%s has its address', (bucket, options, url) => {
  const secret = secretsOf({}, `SECRET (TYPE s3${options})`)();
  expect(urlOf({ bucket, key: 'a b/+' }, secret, 'eu-west-1').href).toBe(url);
});

test('secrets are created, replaced and dropped', async () => {
  const run = connect();
  await run('CREATE SECRET s3 (TYPE s3)');
  expect((await failureOf(run('CREATE SECRET s3 (TYPE s3)'))).sqlState).toBe('42710');
  await run('CREATE OR REPLACE SECRET s3 (TYPE s3)');
  await run('DROP SECRET s3');
  await run('DROP SECRET IF EXISTS s3');
  expect((await failureOf(run('DROP SECRET s3'))).sqlState).toBe('42704');
});

describe('a mistake is explained without the secret', () => {
  test.each([
    ["CREATE SECRET s (TYPE s3, KEY_ID 'a' SECRET 'hunter2')", 'line 1, column 38'],
    ["CREATE SECRET s (TYPE s3, SECRET 'a' 'hunter2')", 'continued by another'],
    ["CREATE SECRET s (TYPE s3, SECRET 'hunter2)", 'unterminated'],
    ['CREATE SECRET s (TYPE s3, SECRET "hunter2")', 'single quotes'],
    ["CREATE SECRET s (TYPE s3, KEY_ID 'a', SECRET hunter2)", 'single quotes'],
    ["CREATE SECRET s (TYPE s3, KEYID 'hunter2')", 'KEY_ID'],
    ["CREATE SECRET s (TYPE s3, hunter2 'a')", 'none of the options'],
    ["CREATE SECRET s (TYPE s3, SECRET 'hunter2')", 'KEY_ID is missing'],
    ["CREATE SECRET s (KEY_ID 'a', SECRET 'hunter2')", 'TYPE is missing'],
    ["CREATE SECRET s (TYPE s3, PROVIDER credential_chain, SECRET 'hunter2')", 'does not go with'],
    ["CREATE SECRET s (TYPE s3, ENDPOINT 'ann:hunter2@store')", 'endpoint'],
    ["CREATE SECRET s (TYPE s3, SCOPE 'hunter2')", 'must begin with s3://'],
    ["CREATE PERSISTENT SECRET s (TYPE s3, SECRET 'hunter2')", 'KEY_ID is missing'],
    ["CRAETE SECRET s (TYPE s3, SECRET 'hunter2')", 'CREATE'],
    ["SET s3_secret_access_key = 'hunter2'", 'no setting'],
    ["SELECT 1 'https://store/a?sig=hunter2'", 'https://store/a?*'],
    ["SELECT nothing, 'https://ann:hunter2@store/a'", '*store/a'],
  ])('%s', async (sql, explanation) => {
    const { text } = await failureOf(connect()(sql));
    expect(text).toContain(explanation);
    expect(text).not.toContain('hunter2');
  });
});
