import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';

/** No test may reach AWS, or use the developer's account: each names an endpoint of its own. */
function forgetAws(root) {
  for (const name of Object.keys(process.env))
    if (name.startsWith('AWS_')) delete process.env[name];
  Object.assign(process.env, {
    AWS_EC2_METADATA_DISABLED: 'true',
    AWS_ENDPOINT_URL: 'unset://',
    AWS_CONFIG_FILE: join(root, 'aws-config'),
    AWS_SHARED_CREDENTIALS_FILE: join(root, 'aws-credentials'),
  });
}

/** Gives a run, and every process that it starts, a temporary folder that goes with the run. */
export function setup() {
  const root = mkdtempSync(join(tmpdir(), 'shoal-test-'));
  process.env.TMPDIR = root;
  forgetAws(root);
  process.once('exit', () => rmSync(root, { recursive: true, force: true, maxRetries: 3 }));
}
