import { compileFunction } from 'node:vm';
import { afterAll, expect, test, vi } from 'vitest';
import { CachingCompiler } from '../../../leader/compile/caching-compiler.ts';
import { stopEsbuild } from '../../../leader/compile/esbuild.ts';

afterAll(stopEsbuild);

const request = (descriptor, value = descriptor) => ({
  descriptor,
  generate: vi.fn(() => `function unused() {}\nexport const open = () => '${value}';`),
});

async function origins(compiler, requests, useCache = true) {
  return (await compiler.compile(requests, useCache)).segments.map(({ origin }) => origin);
}

test('source becomes a CommonJS module without its unused helpers', async () => {
  const [{ code }] = (await new CachingCompiler().compile([request('a')], true)).segments;
  const module = {};
  compileFunction(code, ['module'])(module);
  expect(module.exports.open()).toBe('a');
  expect(code).not.toContain('unused');
});

test('a hit neither generates nor compiles', async () => {
  const compiler = new CachingCompiler();
  const [first] = (await compiler.compile([request('a')], true)).segments;
  const again = request('a');
  expect(await compiler.compile([again], true)).toEqual({
    segments: [{ ...first, origin: 'memory', compileMs: 0 }],
    generateMs: 0,
    compileMs: 0,
  });
  expect(again.generate).not.toHaveBeenCalled();
});

test('concurrent requests for one descriptor compile once', async () => {
  const compiler = new CachingCompiler();
  const a = request('a');
  const streams = [origins(compiler, [a, a]), origins(compiler, [request('b'), a])];
  expect((await Promise.all(streams)).flat()).toEqual(['compiled', 'memory', 'compiled', 'memory']);
  expect(a.generate).toHaveBeenCalledOnce();
});

test('a failure is not cached, and fails no stream that shares only other segments', async () => {
  const compiler = new CachingCompiler();
  const failing = origins(compiler, [request('a'), { descriptor: 'b', generate: () => '(' }]);
  const sharing = origins(compiler, [request('a')]);
  await expect(failing).rejects.toThrow('Unexpected end of file');
  expect(await sharing).toEqual(['memory']);
  expect(await origins(compiler, [request('b')])).toEqual(['compiled']);
});

test('bypassing the cache neither reads nor fills it, and names the code afresh', async () => {
  const compiler = new CachingCompiler();
  const segments = [];
  for (const useCache of [false, true, false]) {
    segments.push(...(await compiler.compile([request('a')], useCache)).segments);
  }
  expect(segments.map(({ origin }) => origin)).toEqual(['compiled', 'compiled', 'compiled']);
  expect(new Set(segments.map(({ hash }) => hash)).size).toBe(3);
});

test('the least recently used code goes when the budget is full', async () => {
  const compiler = new CachingCompiler({ budgetBytes: 25_000 });
  const seen = [];
  for (const name of 'abacab') {
    seen.push(...(await origins(compiler, [request(name, name.repeat(10_000))])));
  }
  expect(seen).toEqual(['compiled', 'compiled', 'memory', 'compiled', 'memory', 'compiled']);
});

test('checking hits catches a descriptor that leaves something out', async () => {
  const compiler = new CachingCompiler({ checkHits: true });
  await compiler.compile([request('a', 'one')], true);
  expect(await origins(compiler, [request('a', 'one')])).toEqual(['memory']);
  await expect(origins(compiler, [request('a', 'two')])).rejects.toThrow('cached code differs');
});
