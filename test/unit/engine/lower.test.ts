// V8's own run of each kernel, as JavaScript, is the oracle for its WebAssembly.

import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { ELEMENTS, kindOf } from '../../../compute/lower/inputs.ts';
import { lowerKernel } from '../../../compute/lower/lower-kernel.ts';
import { readKernel } from '../../../compute/lower/read-kernel.ts';
import { OUT_OF_RANGE } from '../../../compute/lower/scope.ts';
import { tierIn } from '../../../compute/lower/tiered-kernel.ts';
import { pagedBytes } from '../../../shared/memory/annex.ts';
import { Pool } from '../../../shared/memory/pool.ts';
import { FIRST_ROWS, validityOf } from '../../../shared/runtime/compiled/columns.ts';
import { addKeyHash } from '../../../shared/runtime/compiled/key-hashes.ts';
import { RUNTIME } from '../../../shared/runtime/compiled/runtime.ts';
import { loadScript } from '../../../shared/runtime/loader.ts';
import { linkerOf } from '../../../shared/wasm/instantiate.ts';

const ROWS = 1024;
const SEEDED = { seed: 9, numRuns: 150 };
const pool = Pool.create(16 << 20);
const [slab] = pool.handle.slabs;
const memory = pool.scope();
const room = pagedBytes(slab.buffer);
const tier = tierIn({ slab, room, holds: ({ buffer }) => buffer === slab.buffer });

function inPool(type, valueAt: (row: number) => number = () => 0, length = ROWS) {
  const array: Int32Array = memory.allocate(type, length);
  for (let row = 0; row < length; row++) array[row] = valueAt(row);
  return array;
}

/** Both forms of a kernel with this body for each row, and how often the second fell back on the first. */
function formsOf(parameters: string, body: string) {
  const source = `function kernel(count, ${parameters}) {
    let kept = 0;
    for (let at = 0; at < count; at += 1) { ${body} }
    return kept;
  }`;
  const names = `const { ${Object.keys(RUNTIME).join()} } = runtime;`;
  const plain = loadScript<(...args) => number>(`${names} module.exports = ${source}`, 'k.js');
  const forms = { plain, lowered: undefined, fallbacks: 0 };
  const counted = (...args) => {
    forms.fallbacks++;
    return plain(...args);
  };
  forms.lowered = tier(Object.assign(counted, { toString: () => source }), {}, 'k.js');
  return forms;
}

/** `outputs` makes the arrays that the kernel writes, which come last. */
function expectSame(parameters: string, body: string, inputs, outputs) {
  const forms = formsOf(parameters, body);
  const [expected, actual] = [forms.plain, forms.lowered].map((form) => {
    const written = outputs();
    const outcome = [form(ROWS, ...inputs, ...written), ...written.map((array) => [...array])];
    for (const array of written) memory.free(array);
    return outcome;
  });
  expect(forms.fallbacks, body).toBe(0);
  // Far quicker than toEqual.
  if (!isDeepStrictEqual(actual, expected)) expect(actual, body).toEqual(expected);
}

const EDGES = [0, 1, -1, 2, 31, 32, 127, -128, 255, 32767, -32768, 65535, 2 ** 31 - 1, -(2 ** 31)];
const WHOLE = [...EDGES, -0, 2 ** 31, 2 ** 32, -(2 ** 32) - 1, 2 ** 53 - 1, 1 - 2 ** 53];
const FLOATS = [...WHOLE, 0.5, -1.5, 1e-9, Number.NaN];
const stirred = (values: number[], salt: number) => (row: number) =>
  values[(RUNTIME.hashInt32(row * 8 + salt) >>> 1) % values.length];
const doubles = () => [inPool(Float64Array)];

describe('a lowered kernel gives what its JavaScript does', () => {
  const types = Object.keys(ELEMENTS).map((name) => globalThis[name]);
  const columns = types.map((type, at) =>
    inPool(type, stirred(type === Float64Array ? FLOATS : EDGES, at)),
  );
  const names = columns.map((_, at) => `column_${at}`);
  const leaf = fc.constantFrom(
    ...names.map((name) => `${name}[at]`),
    'word',
    'double',
    '0',
    '3',
    '4294967296',
    '0.25',
  );
  const pair = (side, operators: string) =>
    fc
      .tuple(side, fc.constantFrom(...operators.split(' ')), side)
      .map((parts) => `(${parts.join(' ')})`);
  // Bits are taken only of numbers below 2^63.
  const bits = pair(fc.oneof(leaf, pair(leaf, '+ -')), '& | ^ << >> >>>');
  const { term } = fc.letrec((tie) => ({
    term: fc.oneof(
      { maxDepth: 3 },
      fc.oneof(leaf, bits),
      pair(tie('term'), '+ - * / && ||'),
      pair(tie('term'), '=== !== < > <= >=').map((test) => `(+${test})`),
      fc.tuple(tie('term'), tie('term'), tie('term')).map(([a, b, c]) => `(${a} ? ${b} : ${c})`),
      fc
        .tuple(
          fc.constantFrom('-', '+!', 'Math.abs', 'Math.floor', 'Math.ceil', 'Math.trunc'),
          tie('term'),
        )
        .map(([name, operand]) => `(${name}(${operand}))`),
      fc
        .tuple(fc.constantFrom('min', 'max'), tie('term'), tie('term'))
        .map(([name, a, b]) => `Math.${name}(${a}, ${b})`),
    ),
  }));

  test('for any expression, through a variable that has to widen', () => {
    const property = fc.property(term, term, (first, second) => {
      const body = `let value = ${first}; if (at & 1) { value = ${second}; } out[at] = value;`;
      expectSame(`${names}, word, double, out`, body, [...columns, -7, 2.5], doubles);
    });
    fc.assert(property, SEEDED);
  });

  test.each(types.map((type) => [type.name, type]))('when it stores in a %s', (_, type) => {
    expectSame('values, out', 'out[at] = values[at];', [columns.at(-1)], () => [inPool(type)]);
  });

  test('with its operators in their order, and no parentheses', () => {
    const body =
      'out[at] = a[at] & ~b[at] | a[at] >>> 5 ^ b[at] - 1 - at * 2 << 3 ^ +(a[at] < b[at] === at < 9);';
    expectSame('a, b, out', body, [columns[4], columns[2]], doubles);
  });

  test('when it leaves loops and blocks', () => {
    const body = `let budget = 5;
      done: { for (let step = values[at]; ; step = step >> 1) {
        if (--budget === 0) { break done; }
        if (step & 1) { continue; } else { if (step === 0) { break; } }
        out[at] += step;
      } out[at] = kept++; }`;
    expectSame('values, out', body, [columns[0]], doubles);
  });

  test.each([
    'hashInt32(a[at])',
    'hashInt64(a[at], b[at])',
    'hashInt53(whole[at])',
    'combineHashes(a[at], b[at])',
    'countOnes(a[at])',
    'Math.imul(a[at], whole[at])',
    'mayHaveKeyHash(table, a[at])',
    'mayHaveKeyHash(none, a[at])',
  ])('for %s', (call) => {
    const table = inPool(Int32Array, () => 0, 16);
    for (const hash of EDGES.slice(3, 10)) addKeyHash(table, hash);
    const [a, b] = [1, 2].map((salt) => inPool(Int32Array, stirred(EDGES, salt)));
    const inputs = [a, b, inPool(Float64Array, stirred(WHOLE, 3)), table, new Int32Array(0)];
    expectSame('a, b, whole, table, none, out', `out[at] = ${call};`, inputs, doubles);
  });

  test('for sums of 128 bits', () => {
    const body = `addLimbs(limbs, at & 7, a[at], a[at ^ 1]);
      pending[at & 7] = whole[at];
      carryPending(limbs, pending, at & 7);`;
    const inputs = [columns[4], inPool(Float64Array, stirred(WHOLE, 3))];
    expectSame('a, whole, limbs, pending', body, inputs, () => [inPool(Int32Array), ...doubles()]);
  });
});

describe('a tiered kernel', () => {
  const SUM =
    'const entry = codes === null ? at : codes[at]; kept += valid[at] * 2 + rows[entry] + by | 0;';
  const ones = validityOf({ class: 'int32', validity: null, values: new Int32Array(ROWS) });

  test('has a variant for each mix of inputs, and runs as JavaScript on an array of the heap', () => {
    const forms = formsOf('codes, valid, rows, by', SUM);
    const [codes, bits] = [
      inPool(Uint16Array, (at) => at >> 1),
      inPool(Uint8Array, (at) => at & 1),
    ];
    const calls = [
      [null, ones, FIRST_ROWS, 1],
      [codes, bits, inPool(Int32Array, (at) => 3 * at), 2],
      [codes, ones, FIRST_ROWS, 2.5],
      [null, ones, FIRST_ROWS, 1],
      [codes.slice(), ones, FIRST_ROWS, 1],
    ];
    for (const args of calls) expect(forms.lowered(ROWS, ...args)).toBe(forms.plain(ROWS, ...args));
    expect(forms.fallbacks).toBe(1);
  });

  test('runs as JavaScript until it is hot', () => {
    const forms = formsOf('by', 'kept += by;');
    expect([100, 100, 100, 1].map((rows) => forms.lowered(rows, 2))).toEqual([200, 200, 200, 2]);
    expect(forms.fallbacks).toBe(2);
  });

  test.each([
    ['a method', 'kept += +set.has(at);'],
    ['a BigInt', 'kept += Number(BigInt(at) & 1n);'],
    ['a remainder', 'kept += at % 3;'],
    ['thousands of statements', 'kept += 1;'.repeat(7000)],
    ['an unused call', 'const unused = set.has(at);'],
  ])('stays JavaScript if it has %s', (_, body) => {
    const forms = formsOf('set', body);
    const set = new Set([1, 2]);
    expect(forms.lowered(ROWS, set)).toBe(forms.plain(ROWS, set));
    expect(forms.fallbacks).toBe(1);
  });

  test('throws what its JavaScript would', () => {
    const type = '{ kind: "decimal", precision: 4, scale: 1 }';
    const forms = formsOf('at_most', `if (at > at_most) { failOutOfRange(${type}); }`);
    expect(() => forms.lowered(ROWS, 5)).toThrow(/out of range for decimal\(4,\s?1\)/i);
    expect(forms.fallbacks).toBe(0);
  });
});

test('a checked kernel stops at an index outside its array', () => {
  const { body } = readKernel('function kernel(values) { return values[4]; }');
  const inputs = [{ name: 'values', kind: kindOf(new Int32Array(0)) }];
  const { run } = linkerOf(() => ({ run: lowerKernel(body, inputs, true).kernel }), 'shared')(slab);
  const outcomes = [4, 5].map((length) => {
    const values = inPool(Int32Array, () => 7, length);
    new Int32Array(slab.buffer, room, 2).set([values.byteOffset, length]);
    return run(room);
  });
  expect(outcomes).toEqual([OUT_OF_RANGE, 7]);
});
