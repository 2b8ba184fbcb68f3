import { MomentReader } from './read.ts';
import { compileStrftime } from './strftime.ts';
import { compileTemplate } from './template.ts';

export function templateReader(source: string): MomentReader {
  return new MomentReader(compileTemplate(source));
}

export function strptimeReader(source: string): MomentReader {
  return new MomentReader(compileStrftime(source));
}
