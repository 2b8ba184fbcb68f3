import { execFileSync } from 'node:child_process';
import { join } from 'node:path';

const NEW_KEY = ['-newkey', 'ec', '-pkeyopt', 'ec_paramgen_curve:prime256v1', '-nodes'];

function request(subject: string, cert: string, key: string, more: readonly string[] = []) {
  const files = ['-keyout', key, '-out', cert];
  const args = ['req', '-x509', ...NEW_KEY, '-subj', `/CN=${subject}`, ...files, ...more];
  execFileSync('openssl', args, { stdio: 'pipe' });
}

/** Makes an authority in `folder` and a certificate that it signs. Gives their paths, and more such. */
export function makeCertificates(folder: string, names = 'IP:127.0.0.1,DNS:localhost') {
  const [ca, caKey] = ['ca.pem', 'ca.key'].map((name) => join(folder, name));
  request('authority', ca, caKey);
  let count = 0;
  function issue(names: string) {
    const [cert, key] = ['pem', 'key'].map((ending) => join(folder, `${count}.${ending}`));
    const extensions = [`subjectAltName=${names}`, 'basicConstraints=CA:FALSE'];
    const added = extensions.flatMap((each) => ['-addext', each]);
    request(`server ${count++}`, cert, key, ['-CA', ca, '-CAkey', caKey, ...added]);
    return { cert, key, ca, flags: ['--tls-cert', cert, '--tls-key', key, '--tls-ca', ca] };
  }
  return { ...issue(names), issue };
}
