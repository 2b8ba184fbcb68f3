import { type Code, i32 } from '../../shared/wasm/instructions.ts';
import { conditional, literal, made, type Num, OPERATORS, PREFIXES, WORD } from './numbers.ts';
import { type Arguments, PROCEDURES, ROUTINES } from './routines.ts';
import type { Scope } from './scope.ts';
import { type Expression, refuse } from './syntax.ts';

const LENGTH = '.length';

function nameOf(node: Expression): string {
  return node.kind === 'name' ? node.name : refuse(node.kind);
}

function entryOf<Entry>(table: Readonly<Record<string, Entry>>, name: string): Entry {
  return Object.hasOwn(table, name) ? table[name] : refuse(name);
}

export function lowerValue(node: Expression, scope: Scope): Num {
  switch (node.kind) {
    case 'number':
      return literal(node.value);
    case 'name':
      if (!node.name.endsWith(LENGTH)) return scope.variable(node.name);
      return made(scope.array(node.name.slice(0, -LENGTH.length)).length, WORD);
    case 'element':
      return scope.read(node.array, lowerValue(node.index, scope));
    case 'prefix':
      return PREFIXES[node.operator](lowerValue(node.operand, scope));
    case 'binary':
      return lowerBinary(node, scope);
    case 'conditional': {
      const test = lowerValue(node.test, scope);
      const side = (isTrue: boolean) => lowerValue(isTrue ? node.ifTrue : node.ifFalse, scope);
      return test.literal === undefined
        ? conditional(test, side(true), side(false))
        : side(test.literal !== 0);
    }
    case 'count': {
      const { code, bits } = scope.variable(node.name);
      const update = lowerEffect(node, scope);
      return { code: node.isPrefix ? [update, code] : [code, update], bits, isPure: false };
    }
    case 'call':
      return entryOf(ROUTINES, node.name)(argumentsOf(node.args, scope), scope);
  }
}

/** For an expression whose value is not used. */
export function lowerEffect(node: Expression, scope: Scope): Code {
  if (node.kind === 'count') return change(node.name, '+', literal(node.by), scope);
  if (node.kind !== 'call') return refuse(node.kind);
  return entryOf(PROCEDURES, node.name)(argumentsOf(node.args, scope), scope);
}

export function lowerAssignment(
  target: Expression,
  operator: string,
  value: Num,
  scope: Scope,
): Code {
  if (target.kind !== 'element') return change(nameOf(target), operator, value, scope);
  const index = lowerValue(target.index, scope);
  if (operator === '') return scope.write(target.array, index, value);
  if (!index.isPure) return refuse('an index that would be evaluated twice');
  return scope.write(
    target.array,
    index,
    OPERATORS[operator](scope.read(target.array, index), value),
  );
}

function lowerBinary(node: Expression & { kind: 'binary' }, scope: Scope): Num {
  const { operator } = node;
  if (operator === '===' && node.right.kind === 'name' && node.right.name === 'null') {
    return literal(Number(scope.kindOf(nameOf(node.left)) === 'null'));
  }
  const [left, right] = [lowerValue(node.left, scope), lowerValue(node.right, scope)];
  if (operator === '&&') return scope.using(left, (first) => conditional(first, right, first));
  if (operator === '||') return scope.using(left, (first) => conditional(first, first, right));
  return OPERATORS[operator](left, right);
}

/** A kernel adds to a variable only to count rows or groups, so a word stays a word. */
function change(name: string, operator: string, value: Num, scope: Scope): Code {
  if (operator === '') return scope.assign(name, value);
  const variable = scope.variable(name);
  const isCount = operator === '+' && Math.max(variable.bits, value.bits) <= WORD;
  const changed = isCount
    ? made(i32.add(variable.code, value.code), WORD)
    : OPERATORS[operator](variable, value);
  return scope.assign(name, changed);
}

function argumentsOf(all: readonly Expression[], scope: Scope): Arguments {
  return {
    count: all.length,
    number: (index) => lowerValue(all[index], scope),
    array: (index) => scope.array(nameOf(all[index])),
  };
}
