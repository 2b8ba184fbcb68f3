import { readFileSync } from 'node:fs';
import { globSync } from 'tinyglobby';

/** The folder of the package that a path is in. */
export const PACKAGE = /^.*node_modules\/(?:@[^/]+\/)?[^/]+/;

/** The libraries' licences ask that their notices go with each copy. */
export function licensesOf(inputs) {
  const folders = new Set(inputs.flatMap((input) => PACKAGE.exec(input) ?? []));
  const notices = [...folders].sort().map((cwd) => {
    const { name, version, license } = JSON.parse(readFileSync(`${cwd}/package.json`, 'utf8'));
    const files = globSync('{licen[cs]e,notice}*', {
      cwd,
      absolute: true,
      caseSensitiveMatch: false,
    });
    const texts = files.map((file) => readFileSync(file, 'utf8'));
    return [`== ${name} ${version} (${license})`, ...texts].join('\n\n');
  });
  return notices.join('\n');
}
