// A client's batch may claim more than its buffers hold, and Arrow's reader takes its word.

import { isAscii, isUtf8 } from 'node:buffer';
import { type Data, DataType } from 'apache-arrow';
import { ShoalError } from '../../shared/errors/shoal-error.ts';

/** Items of the null type take no bytes, so a message's size does not bound them. */
const MAX_WEIGHTLESS_ITEMS = 2 ** 20;

/** Gives what `read` does, and blames the client's stream for any failure that has no other name. */
export function readingArrow<T>(subject: string, read: () => T): T {
  try {
    return read();
  } catch (error) {
    if (error instanceof ShoalError) throw error;
    const message = `the ${subject} are not a valid, uncompressed Arrow stream`;
    throw new ShoalError('protocolViolation', message);
  }
}

/** Throws unless the first `rows` of a column can be read within its buffers. */
export function checkLayout(data: Data, rows: number): void {
  const { type, length, values, children } = data;
  expect(rows >= 0 && rows <= length);
  if (rows === 0 || DataType.isNull(type)) return;
  if (DataType.isUnion(type)) {
    for (const child of children) checkLayout(child, child.length);
    return;
  }
  expect(data.nullCount === 0 || data.nullBitmap.length * 8 >= rows);
  if (DataType.isStruct(type)) {
    for (const child of children) checkLayout(child, rows);
  } else if (children.length > 0) {
    const items = DataType.isFixedSizeList(type) ? rows * type.listSize : lastOffset(data, rows);
    expect(items <= MAX_WEIGHTLESS_ITEMS || !isWeightless(children[0]));
    checkLayout(children[0], items);
  } else if (data.valueOffsets) {
    expect(lastOffset(data, rows) <= values.length);
    if (DataType.isUtf8(type) || DataType.isLargeUtf8(type)) checkText(data, rows);
  } else {
    expect(values.length >= (DataType.isBool(type) ? rows / 8 : rows * data.stride));
  }
}

function isWeightless({ type, children, stride }: Data): boolean {
  if (DataType.isStruct(type)) return children.every(isWeightless);
  if (DataType.isFixedSizeList(type) && stride > 0) return isWeightless(children[0]);
  return DataType.isNull(type) || stride === 0;
}

function lastOffset({ valueOffsets }: Data, rows: number): number {
  expect(valueOffsets[0] >= 0);
  for (let row = 0; row < rows; row++) expect(valueOffsets[row] <= valueOffsets[row + 1]);
  return Number(valueOffsets[rows]);
}

function checkText(data: Data, rows: number): void {
  const { values, valueOffsets } = data;
  if (isAscii(values)) return;
  for (let row = 0; row < rows; row++) {
    const text = values.subarray(Number(valueOffsets[row]), Number(valueOffsets[row + 1]));
    if (!data.getValid(row) || isUtf8(text)) continue;
    throw new ShoalError('characterNotInRepertoire', 'an Arrow string is not UTF-8');
  }
}

function expect(isSound: boolean): void {
  if (!isSound) throw new RangeError('an Arrow array does not fit its buffers');
}
