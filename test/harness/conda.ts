import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { join, resolve } from 'node:path';

/** A Python that has these packages: the one that `variable` names, or one installed on first use. */
export function condaPython(name: string, packages: readonly string[], variable: string): string {
  const prefix = resolve('.cache/conda', name);
  const interpreter = process.env[variable] ?? join(prefix, 'bin/python');
  if (variable in process.env || existsSync(interpreter)) return interpreter;
  const wanted = packages.join(' and ');
  console.error(`Installing ${wanted} from conda-forge into ${prefix}`);
  try {
    execFileSync('micromamba', ['create', '-qy', '-p', prefix, '-c', 'conda-forge', ...packages]);
  } catch (cause) {
    throw new Error(
      `The data is generated with conda-forge's ${wanted}, which micromamba could not install. ` +
        `Put micromamba on the PATH, or set ${variable} to a Python that has that.`,
      { cause },
    );
  }
  return interpreter;
}
