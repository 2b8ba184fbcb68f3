import { LRUCache } from 'lru-cache';
import { HEAP } from '../../shared/memory/allocator.ts';
import { loadScript } from '../../shared/runtime/loader.ts';
import { decodeText } from '../../shared/runtime/scalar/utf8.ts';
import type { Constant } from '../../shared/task/stream-task.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { Expr } from '../plan/expr.ts';
import type { Term } from '../specialize/descriptor.ts';
import { Scope } from '../specialize/scope.ts';
import { type Code, js } from './fragments/code.ts';
import { Module } from './fragments/module.ts';
import { rowAt } from './tuples/rows.ts';
import { evaluate } from './values/evaluate.ts';
import { asBigInt, type Scalar } from './values/scalar.ts';
import { validBit } from './values/value.ts';

interface ConstantModule {
  open(inputs: { constants: readonly Constant[]; memory: typeof HEAP }): Datum;
}

const modules = new LRUCache<string, ConstantModule>({ max: 1000 });

/** Folds an expression over no columns with the code that a segment would run for it. */
export function evaluateConstant(expr: Expr): Datum {
  if (expr.kind === 'literal') return expr.value;
  const scope = new Scope(false);
  const { term } = scope.expr(expr);
  const key = JSON.stringify(term);
  const module = modules.get(key) ?? loadScript<ConstantModule>(generate(term), 'constant.js');
  modules.set(key, module);
  const value = module.open({ constants: scope.constants.values, memory: HEAP });
  const isText = value instanceof Uint8Array && expr.type.kind === 'varchar';
  return isText ? decodeText(value, 0, value.length) : value;
}

function generate(term: Term): string {
  const module = new Module();
  const call = module.kernel('fold', (code) => {
    const value = evaluate(term, rowAt(code, new Map(), js`0`));
    return js`${validBit(value)} ? ${asDatum(value)} : null`;
  });
  module.setup.run(js`return ${call}`);
  return module.source();
}

function asDatum(scalar: Scalar): Code {
  const [first, second, third] = scalar.parts;
  switch (scalar.class) {
    case 'float64':
      return first;
    case 'text':
      return js`${first}.slice(${second}, ${third})`;
    case 'interval':
      return js`{ months: ${first} + 0, days: ${second} + 0, micros: ${third} + 0 }`;
    default:
      return asBigInt(scalar);
  }
}
