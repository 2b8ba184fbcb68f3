import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { decimalTypeOf } from '../../../shared/types/parse-number.ts';
import { parsePostgres, splitArray } from '../../../shared/types/postgres-text.ts';
import {
  DOUBLE,
  decimal,
  isNested,
  MAX_DECIMAL_PRECISION,
  type SqlType,
  VARCHAR,
} from '../../../shared/types/sql-type.ts';
import { type PostgresType, postgresTypeOf, typeWithOid } from '../../postgres/types.ts';
import { ANY_DECIMAL } from '../../session/prepared.ts';
import type {
  Parameter,
  ResultColumn,
  Session,
  StatementDescription,
} from '../../session/session.ts';
import { SETTINGS } from '../../session/settings.ts';
import { parse } from '../../sql/parser.ts';
import { textOfBinary } from './binary-values.ts';
import { ResultTypeChanged, type Source } from './error-response.ts';
import { decodeText, malformed } from './message-reader.ts';
import { binaryFlags } from './rows.ts';

const UNKNOWN_OID = 705;
/** How the text of a BLOB or a nested value may differ from what a cast reads. */
const NEEDS_ITS_TYPE = /^\s*[{[]|\\|\P{ASCII}/u;

/** What a Parse message makes. Like a PREPARE, it is bound anew for each run. */
export class Statement {
  readonly source: Source;
  readonly isQuery: boolean;
  /** By parameter; 0 where the client leaves the type open. */
  private readonly oids: readonly number[];
  private readonly usedCount: number;
  /** As the client was told them, or may be taken to know them. */
  private parameterTypes: StatementDescription['parameterTypes'] | undefined;
  private resultTypes: string | undefined;

  constructor(
    private readonly session: Session,
    sql: string,
    oids: readonly number[],
  ) {
    const { statement, parameterCount } = parse(sql);
    const length = Math.max(parameterCount, oids.length);
    this.source = { sql, script: sql, start: 0 };
    this.isQuery = statement.kind === 'query';
    this.usedCount = parameterCount;
    this.oids = Array.from({ length }, (_, at) => (oids[at] === UNKNOWN_OID ? 0 : (oids[at] ?? 0)));
  }

  async describe(): Promise<{ columns: readonly ResultColumn[]; parameterOids: number[] }> {
    const pending = this.oids.map((oid) => ({
      value: null,
      pending: true,
      type: declaredType(oid, null),
    }));
    const { columns, parameterTypes } = await this.session.describe(this.source.sql, pending);
    this.parameterTypes = parameterTypes;
    return { columns, parameterOids: this.oids.map((oid, at) => oid || this.inferred(at).oid) };
  }

  /** Finds its faults and its parameters' types, unless that takes their values, as a file's name does. */
  async check(): Promise<void> {
    if (this.parameterTypes) return;
    try {
      await this.describe();
    } catch (error) {
      const isOfValue = error instanceof ShoalError && error.sqlState.startsWith('22');
      if (!isOfValue || this.usedCount === 0) throw error;
    }
  }

  /** Notes the columns that the client has been told of. */
  announce(columns: readonly ResultColumn[]): void {
    this.resultTypes = oidsOf(columns);
  }

  /** A client that does not ask again would misread the rows of a table that has changed. */
  checkAnnounced(columns: readonly ResultColumn[]): void {
    if (this.resultTypes !== undefined && this.resultTypes !== oidsOf(columns)) {
      throw new ResultTypeChanged();
    }
  }

  async bind(values: readonly (Buffer | null)[], formats: readonly number[]): Promise<Parameter[]> {
    if (values.length !== this.oids.length) {
      throw malformed(`it has ${values.length} parameters, and the statement ${this.oids.length}`);
    }
    const areBinary = binaryFlags(formats, values.length);
    const parameters: Parameter[] = [];
    for (const [at, bytes] of values.slice(0, this.usedCount).entries()) {
      const text =
        bytes && (areBinary[at] ? textOfBinary(bytes, await this.sentType(at)) : decodeText(bytes));
      parameters.push(await this.parameter(at, text));
    }
    return parameters;
  }

  private async sentType(at: number): Promise<PostgresType> {
    const oid = this.oids[at];
    if (oid === 0) await this.check();
    const type = oid === 0 ? this.inferred(at) : typeWithOid(oid);
    if (type) return type;
    const message = `a binary parameter of the type with OID ${oid} is not supported`;
    throw new ShoalError('featureNotSupported', message);
  }

  /** Most values of no declared type are read as a quoted literal in their place would be. */
  private async parameter(at: number, text: string | null): Promise<Parameter> {
    let type = declaredType(this.oids[at], text);
    if (text === null) return { value: null, type };
    if (!type && NEEDS_ITS_TYPE.test(text)) {
      await this.check();
      const wanted = this.parameterTypes?.[at];
      if (wanted && (wanted.kind === 'blob' || isNested(wanted))) type = wanted;
    }
    const zone = this.session.settings.get(SETTINGS.timeZone);
    return { value: type ? parsePostgres(text, type, zone) : text, type };
  }

  private inferred(at: number): PostgresType {
    return postgresTypeOf({ type: this.parameterTypes?.[at] ?? VARCHAR });
  }
}

function oidsOf(columns: readonly ResultColumn[]): string {
  return columns.map((column) => postgresTypeOf(column).oid).join();
}

/** Undefined for JSON, `regclass` and the types that Shoal lacks, whose place says what they are. */
function declaredType(oid: number, text: string | null): SqlType | undefined {
  const type = typeWithOid(oid);
  if (!type || /^(json|reg)/.test(type.name)) return undefined;
  if (type.sqlType) return type.sqlType;
  if (!type.element) return numericType([text]);
  return { kind: 'list', element: numericType(text === null ? [] : splitArray(text)) };
}

/** Only the values can give a NUMERIC its scale. */
function numericType(texts: readonly (string | null)[]): SqlType {
  const given = texts.filter((text) => text !== null);
  if (given.some((text) => /nan|inf/i.test(text))) return DOUBLE;
  const types = given.map(decimalTypeOf);
  if (types.length <= 1) return types[0] ?? ANY_DECIMAL;
  return decimal(
    MAX_DECIMAL_PRECISION,
    types.reduce((most, { scale }) => Math.max(most, scale), 0),
  );
}
