import {
  type Data,
  Message,
  makeData,
  RecordBatch,
  type Schema,
  Struct,
  Vector,
} from 'apache-arrow';
import { RecordBatch as BatchHeader } from 'apache-arrow/ipc/metadata/message';
import { VectorAssembler } from 'apache-arrow/visitor/vectorassembler';
import { VectorLoader } from 'apache-arrow/visitor/vectorloader';
import type { flight } from '../../proto/generated/flight.js';
import { defined } from '../../shared/errors/assert.ts';
import { checkLayout } from './arrow-layout.ts';
import { checkHeader } from './header-bounds.ts';

/** One Arrow IPC message, as Flight carries it. */
export type IpcMessage = flight.FlightData.$Properties;

export function schemaMessage(schema: Schema): IpcMessage {
  return { dataHeader: Message.encode(Message.from(schema)) };
}

/** Outside FlightData a schema keeps its frame: a marker, a length and padding to 8 bytes. */
export function framedSchema(schema: Schema): Uint8Array {
  const header = Message.encode(Message.from(schema));
  const frame = Buffer.alloc(8 + Math.ceil(header.length / 8) * 8);
  frame.writeInt32LE(-1, 0);
  frame.writeInt32LE(frame.length - 8, 4);
  frame.set(header, 8);
  return frame;
}

export function batchMessage(columns: readonly Data[], rows: number): IpcMessage {
  const parts = VectorAssembler.assemble(columns.map((data) => new Vector([data])));
  const dataBody = new Uint8Array(parts.byteLength);
  parts.buffers.forEach(({ buffer, byteOffset, byteLength }, index) => {
    dataBody.set(new Uint8Array(buffer, byteOffset, byteLength), parts.bufferRegions[index].offset);
  });
  const { nodes, bufferRegions, variadicBufferCounts } = parts;
  const header = new BatchHeader(rows, nodes, bufferRegions, null, variadicBufferCounts);
  return { dataHeader: Message.encode(Message.from(header, dataBody.length)), dataBody };
}

/** Reads the messages of one stream, in order. */
export class IpcReader {
  #schema: Schema | undefined;
  readonly #dictionaries = new Map<number, Vector>();

  get schema(): Schema {
    return defined(this.#schema, 'schema at the start of the Arrow stream');
  }

  /** Gives a batch if the message is one. */
  read({ dataHeader, dataBody }: flight.FlightData): RecordBatch | undefined {
    if (dataHeader.length === 0) return undefined;
    checkHeader(dataHeader);
    // Header and body are copied, because typed arrays over them must be aligned.
    const message: Message = Message.decode(new Uint8Array(dataHeader));
    if (message.isSchema()) {
      this.#schema = message.header();
    } else if (message.isDictionaryBatch()) {
      const { id, data, isDelta } = message.header();
      const type = defined(this.schema.dictionaries.get(id), 'dictionary');
      const chunk = this.#loader(data, dataBody).visit(type);
      checkLayout(chunk, chunk.length);
      const entries = new Vector([chunk]);
      const earlier = isDelta ? this.#dictionaries.get(id) : undefined;
      this.#dictionaries.set(id, earlier ? earlier.concat(entries) : entries);
    } else if (message.isRecordBatch()) {
      const { schema } = this;
      const header = message.header();
      const children = this.#loader(header, dataBody).visitMany(schema.fields);
      const data = makeData({ type: new Struct(schema.fields), length: header.length, children });
      // The constructor mixes up the fields of columns that share a name.
      return Object.assign(new RecordBatch(schema, data), { schema });
    }
    return undefined;
  }

  #loader(header: BatchHeader, body: Uint8Array): VectorLoader {
    if (header.compression) throw new Error('compressed batches are not supported');
    return new VectorLoader(
      new Uint8Array(body),
      header.nodes,
      header.buffers,
      this.#dictionaries,
      this.schema.metadataVersion,
      header.variadicBufferCounts,
    );
  }
}
