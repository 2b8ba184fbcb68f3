import { isMoment, isNested, type TypeKind } from '../../../shared/types/sql-type.ts';
import { js, rt } from '../../codegen/fragments/code.ts';
import type { ScalarFunction } from '../definition.ts';
import { bytesDatum, unpackedBytes, wholeType } from '../emitters.ts';
import { type Behaviour, dispatchTo } from '../overloads.ts';
import { momentCast } from './moment-casts.ts';
import { numberCast } from './number-casts.ts';
import { FROM_TEXT, TO_TEXT } from './text-casts.ts';

const uuidToBlob: Behaviour = { emit: ({ args: [uuid] }) => uuid };

const blobToUuid: Behaviour = {
  raises: true,
  emit({ code, args: [blob] }) {
    const [, start, end] = blob.parts;
    code.run(js`${rt.checkUuidLength}(${end} - ${start})`);
    return blob;
  },
};

const betweenNested: Behaviour = {
  raises: true,
  emit({ code, args: [value], result }) {
    const [from, to] = [wholeType(code, value.type), wholeType(code, result)];
    return unpackedBytes(code, js`${rt.castNested}(${bytesDatum(value)}, ${from}, ${to})`);
  },
};

function castBetween(from: TypeKind, to: TypeKind): Behaviour {
  if (from === 'varchar') return { ...FROM_TEXT, mayGuess: to !== 'timestamp_ns' };
  if (to === 'varchar') return TO_TEXT;
  if (to === 'blob') return uuidToBlob;
  if (to === 'uuid') return blobToUuid;
  if (isNested({ kind: to })) return betweenNested;
  return isMoment({ kind: from }) ? momentCast(from, to) : numberCast(from, to);
}

/** What a `cast` expression does: a call with one argument, whose result has the target type. */
export const CAST: ScalarFunction = {
  name: 'cast',
  usage: 'CAST(x AS type), x::type',
  summary: 'The value in another type.',
  bind: () => undefined,
  ...dispatchTo(([from], to) => castBetween(from.kind, to.kind)),
};
