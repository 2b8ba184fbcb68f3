import { JUDGED, VALID } from '../../../shared/runtime/compiled/memos.ts';
import type { Slot, Term, TermOf } from '../../specialize/descriptor.ts';
import { type Code, js, rt } from '../fragments/code.ts';
import type { Kernel, Module } from '../fragments/module.ts';
import { callFunction } from './call.ts';
import { compareValues } from './compare.ts';
import { loadConstant } from './constants.ts';
import { testKeyFilter, testList } from './membership.ts';
import { convert } from './scalar.ts';
import { entryOf, loadValid, type VectorRef } from './storage.ts';
import {
  assignValue,
  booleanValue,
  declareValue,
  isFalse,
  isTrue,
  nullValue,
  pin,
  type Value,
  validBit,
} from './value.ts';

/** The row that an expression reads, inside one kernel. */
export interface Row {
  readonly code: Kernel;
  load(slot: Slot): Value;
  locate(slot: Slot): { readonly ref: VectorRef; readonly index: Code };
}

/** Generates the code of a term, and gives its value in variables. */
export function evaluate(term: Term, row: Row): Value {
  return pin(row.code, evaluateParts(term, row));
}

function evaluateParts(term: Term, row: Row): Value {
  const { code } = row;
  const operand = (args: readonly Term[], index = 0) => evaluate(args[index], row);
  switch (term.op) {
    case 'column':
      return row.load(term.slot);
    case 'constant':
      return loadConstant(code, term.index, term.class);
    case 'null':
      return nullValue(term.class);
    case 'call':
      return callFunction(
        code,
        term,
        term.args.map((arg) => ({
          ...evaluate(arg, row),
          stored: arg.op === 'column' && !row.locate(arg.slot).ref.written,
        })),
      );
    case 'compare':
      return compareValues(term.test, operand(term.args), operand(term.args, 1));
    case 'and':
    case 'or':
      return connective(term, row);
    case 'not': {
      const { parts, valid } = operand(term.args);
      return booleanValue(js`${parts[0]} ^ 1`, valid);
    }
    case 'isNull':
      return booleanValue(js`${validBit(operand(term.args))} ^ 1`);
    case 'widen': {
      const value = operand(term.args);
      return { ...convert(value, term.class), valid: value.valid };
    }
    case 'case':
      return firstTrue(term, row);
    case 'coalesce':
      return firstValid(term, row);
    case 'in':
      return testList(code, term, operand(term.args));
    case 'keyFilter':
      return testKeyFilter(code, term, operand(term.args));
    case 'perEntry':
      return oncePerEntry(term, row);
  }
}

/** Three-valued AND or OR. It branches only to skip a costly operand. */
function connective(term: TermOf<'and' | 'or'>, row: Row): Value {
  const { code } = row;
  const decides = term.op === 'and' ? isFalse : isTrue;
  const decided = code.variable('decided', 0);
  const known = term.nullable ? code.variable('known', 1) : undefined;
  code.breakable((leave) => {
    for (const [index, arg] of term.args.entries()) {
      if (index > 0 && arg.costly) code.when(decided, () => code.run(leave));
      const value = evaluate(arg, row);
      code.run(js`${decided} |= ${decides(value)}`);
      if (known && value.valid) code.run(js`${known} &= ${value.valid}`);
    }
  });
  const bit = term.op === 'and' ? js`${decided} ^ 1` : decided;
  return booleanValue(bit, known && js`${decided} | ${known}`);
}

function firstTrue(term: TermOf<'case'>, row: Row): Value {
  const { code } = row;
  const { args } = term;
  const result = declareValue(code, term);
  code.breakable((leave) => {
    for (let at = 0; at + 1 < args.length; at += 2) {
      code.when(isTrue(evaluate(args[at], row)), () => {
        assignValue(code, result, evaluate(args[at + 1], row));
        code.run(leave);
      });
    }
    assignValue(code, result, evaluate(args[args.length - 1], row));
  });
  return result;
}

function firstValid(term: TermOf<'coalesce'>, row: Row): Value {
  const { code } = row;
  const result = declareValue(code, term);
  code.breakable((leave) => {
    for (const arg of term.args) {
      const value = evaluate(arg, row);
      code.when(validBit(value), () => {
        assignValue(code, result, value);
        code.run(leave);
      });
    }
  });
  return result;
}

export function entryMemoOf(term: Term, { setup }: Module): Code {
  return setup.remember(term, () => setup.constant('memo', js`new ${rt.EntryMemo}(memory)`));
}

/** An entry is judged when a live row first uses it, so an unused entry raises no error. */
function oncePerEntry(term: TermOf<'perEntry'>, row: Row): Value {
  const { code } = row;
  const [predicate] = term.args;
  const { ref, index } = row.locate(term.slot);
  if (ref.written) return evaluate(predicate, row);

  const memo = entryMemoOf(term, code.module);
  const outcomes = code.parameter('outcomes', js`${memo}.outcomesFor(${ref.vector})`);
  const valid = loadValid(code, ref, index);
  const entry = entryOf(code, ref, index);
  // NULL takes the place after the last entry.
  const nullEntry = valid && code.parameter('entries', js`${ref.vector}.offsets.length - 1`);
  const at =
    valid && nullEntry ? code.constant('entry', js`${valid} ? ${entry} : ${nullEntry}`) : entry;
  const outcome = code.variable('outcome', js`${outcomes}[${at}]`);
  code.when(js`${outcome} === 0`, () => {
    const value = evaluate(predicate, row);
    code.assign(outcome, js`${JUDGED} | (${validBit(value)} * ${VALID}) | ${isTrue(value)}`);
    code.assign(js`${outcomes}[${at}]`, outcome);
  });
  return booleanValue(js`${outcome} & 1`, term.nullable ? js`(${outcome} >> 1) & 1` : undefined);
}
