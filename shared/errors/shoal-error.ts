import { messageOf } from './message-of.ts';

/** PostgreSQL's SQLSTATE codes, by their condition names. */
export const SQL_STATES = {
  successfulCompletion: '00000',
  unableToConnect: '08001',
  connectionFailure: '08006',
  transactionResolutionUnknown: '08007',
  protocolViolation: '08P01',
  featureNotSupported: '0A000',
  cardinalityViolation: '21000',
  dataException: '22000',
  stringDataRightTruncation: '22001',
  stringDataLengthMismatch: '22026',
  substringError: '22011',
  divisionByZero: '22012',
  invalidRowCountInLimit: '2201W',
  invalidRowCountInOffset: '2201X',
  numericValueOutOfRange: '22003',
  invalidDatetimeFormat: '22007',
  datetimeFieldOverflow: '22008',
  intervalFieldOverflow: '22015',
  invalidArgumentForLogarithm: '2201E',
  invalidArgumentForPower: '2201F',
  invalidArgumentForWidthBucket: '2201G',
  invalidArgumentForNtile: '22014',
  invalidArgumentForNthValue: '22016',
  invalidPrecedingOrFollowingSize: '22013',
  invalidRegularExpression: '2201B',
  nullValueNotAllowed: '22004',
  characterNotInRepertoire: '22021',
  invalidParameterValue: '22023',
  invalidEscapeSequence: '22025',
  invalidTextRepresentation: '22P02',
  invalidBinaryRepresentation: '22P03',
  badCopyFileFormat: '22P04',
  untranslatableCharacter: '22P05',
  integrityConstraintViolation: '23000',
  notNullViolation: '23502',
  foreignKeyViolation: '23503',
  uniqueViolation: '23505',
  checkViolation: '23514',
  exclusionViolation: '23P01',
  activeSqlTransaction: '25001',
  readOnlySqlTransaction: '25006',
  noActiveSqlTransaction: '25P01',
  inFailedSqlTransaction: '25P02',
  invalidStatementName: '26000',
  invalidGrantor: '0L000',
  invalidGrantOperation: '0LP01',
  invalidAuthorization: '28000',
  invalidPassword: '28P01',
  dependentObjectsStillExist: '2BP01',
  invalidCursorName: '34000',
  invalidSavepoint: '3B001',
  invalidCatalogName: '3D000',
  invalidSchemaName: '3F000',
  serializationFailure: '40001',
  deadlockDetected: '40P01',
  syntaxErrorOrAccessRuleViolation: '42000',
  insufficientPrivilege: '42501',
  syntaxError: '42601',
  duplicateColumn: '42701',
  ambiguousColumn: '42702',
  undefinedColumn: '42703',
  undefinedObject: '42704',
  duplicateObject: '42710',
  duplicateAlias: '42712',
  groupingError: '42803',
  datatypeMismatch: '42804',
  wrongObjectType: '42809',
  cannotCoerce: '42846',
  invalidForeignKey: '42830',
  undefinedFunction: '42883',
  generatedAlways: '428C9',
  reservedName: '42939',
  undefinedTable: '42P01',
  undefinedParameter: '42P02',
  duplicateCursor: '42P03',
  duplicateDatabase: '42P04',
  duplicatePreparedStatement: '42P05',
  duplicateSchema: '42P06',
  duplicateTable: '42P07',
  ambiguousAlias: '42P09',
  invalidColumnReference: '42P10',
  invalidTableDefinition: '42P16',
  invalidRecursion: '42P19',
  windowingError: '42P20',
  invalidObjectDefinition: '42P17',
  insufficientResources: '53000',
  diskFull: '53100',
  outOfMemory: '53200',
  tooManyConnections: '53300',
  configurationLimitExceeded: '53400',
  programLimitExceeded: '54000',
  objectNotInPrerequisiteState: '55000',
  objectInUse: '55006',
  cantChangeRuntimeParam: '55P02',
  lockNotAvailable: '55P03',
  queryCanceled: '57014',
  adminShutdown: '57P01',
  ioError: '58030',
  undefinedFile: '58P01',
  duplicateFile: '58P02',
  snapshotTooOld: '72000',
  fdwError: 'HV000',
  raiseException: 'P0001',
  internalError: 'XX000',
  dataCorrupted: 'XX001',
} as const;

export type Condition = keyof typeof SQL_STATES;

/** By SQLSTATE. */
export const CONDITIONS: ReadonlyMap<string, Condition> = new Map(
  (Object.keys(SQL_STATES) as Condition[]).map((condition) => [SQL_STATES[condition], condition]),
);

export interface ErrorDetails {
  readonly hint?: string;
  /** Where in the SQL text the fault is, in UTF-16 units. */
  readonly offset?: number;
  /** The fault is a machine's or the network's, and another try may not meet it. */
  readonly isTransient?: boolean;
}

/** An error in the form that crosses threads and processes. */
export interface ErrorData extends ErrorDetails {
  readonly condition: Condition;
  readonly message: string;
}

/** An error meant for the user. Anything else that is thrown is a bug. */
export class ShoalError extends Error {
  override readonly name = 'ShoalError';
  readonly condition: Condition;
  readonly hint?: string;
  readonly offset?: number;
  readonly isTransient?: boolean;

  constructor(condition: Condition, message: string, details: ErrorDetails = {}) {
    super(message);
    this.condition = condition;
    this.hint = details.hint;
    this.offset = details.offset;
    this.isTransient = details.isTransient;
  }

  static from(error: unknown): ShoalError {
    if (error instanceof ShoalError) return error;
    const wrapped = new ShoalError('internalError', `internal error: ${messageOf(error)}`);
    if (error instanceof Error) wrapped.stack = error.stack;
    return wrapped;
  }

  static fromData(data: ErrorData): ShoalError {
    return new ShoalError(data.condition, data.message, data);
  }

  get sqlState(): string {
    return SQL_STATES[this.condition];
  }

  toData(): ErrorData {
    const { condition, message, hint, offset, isTransient } = this;
    return { condition, message, hint, offset, isTransient };
  }
}

export function isOutOfMemory(error: unknown): boolean {
  return error instanceof ShoalError && error.condition === 'outOfMemory';
}
