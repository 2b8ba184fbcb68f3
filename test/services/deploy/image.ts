import { cpSync, mkdirSync, readFileSync, rmSync, symlinkSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { tempDir } from '../../harness/temp.ts';
import { condaPrefix, run, userEnvironment } from './programs.ts';

/** A stage of the Dockerfile: the files that it adds to its base, and how to start it. */
export interface Image {
  root: string;
  env: Record<string, string>;
  user: string;
  workdir: string;
  entrypoint: string[];
  cmd: string[];
  healthcheck: string[];
}

export function emptyImage(): Image {
  const env = { PATH: '/usr/local/bin:/usr/bin:/bin' };
  return {
    root: tempDir(),
    env,
    user: '0:0',
    workdir: '/',
    entrypoint: [],
    cmd: [],
    healthcheck: [],
  };
}

function linesOf(file: string): string[] {
  const lines = readFileSync(file, 'utf8').replaceAll('\\\n', '').split('\n');
  return lines.filter((line) => line !== '' && !line.startsWith('#'));
}

/** What .dockerignore lets through. It shuts out everything, and then names paths. */
function buildContext(): string {
  const context = tempDir();
  const [first, ...rules] = linesOf('.dockerignore');
  if (first !== '*') throw new Error('.dockerignore must begin with *');
  for (const rule of rules) {
    if (rule.startsWith('!'))
      cpSync(rule.slice(1), join(context, rule.slice(1)), { recursive: true });
    else rmSync(join(context, rule), { recursive: true, force: true });
  }
  return context;
}

async function runStep({ root, workdir }: Image, text: string): Promise<void> {
  const cwd = join(root, workdir);
  const command = text.replace(/^--mount=type=cache\S+\s+/, '');
  // The checkout has what this would install.
  if (command.startsWith('npm ci'))
    return symlinkSync(resolve('node_modules'), `${cwd}/node_modules`);
  const PATH = `${condaPrefix('node24')}/bin:${process.env.PATH}`;
  const env = { ...userEnvironment(), PATH, ROOT: root };
  await run('sh', ['-c', command.replaceAll(' /', ' "$ROOT"/')], { cwd, env });
}

/** Follows the Dockerfile with this machine's programs, and a folder for each stage's `/`. */
export async function buildImage(): Promise<Image> {
  const context = buildContext();
  const stages = new Map<string, Image>();
  let image: Image;
  for (const line of linesOf('Dockerfile')) {
    const [instruction, ...words] = line.split(/\s+/);
    const text = words.join(' ');
    const list = () => JSON.parse(text.slice(text.indexOf('[')));
    switch (instruction) {
      case 'FROM':
        image = emptyImage();
        stages.set(`--from=${words[2]}`, image);
        break;
      case 'COPY': {
        const from = stages.has(words[0]) ? stages.get(words.shift()).root : context;
        const to = join(image.root, resolve(image.workdir, words.pop()));
        for (const path of words)
          cpSync(join(from, path), join(to, basename(path)), { recursive: true });
        break;
      }
      case 'RUN':
        await runStep(image, text);
        break;
      case 'WORKDIR':
        image.workdir = text;
        mkdirSync(join(image.root, text), { recursive: true });
        break;
      case 'ENV':
        Object.assign(image.env, Object.fromEntries(words.map((word) => word.split('='))));
        break;
      case 'USER':
        image.user = text;
        break;
      case 'ENTRYPOINT':
      case 'CMD':
      case 'HEALTHCHECK':
        image[instruction.toLowerCase()] = list();
        break;
      case 'EXPOSE':
        break;
      default:
        throw new Error(`the test does not know the Dockerfile's ${instruction}`);
    }
  }
  return image;
}
