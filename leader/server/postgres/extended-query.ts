import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { inFailedTransaction } from '../../catalog/session-transactions.ts';
import { MAX_CURSORS } from '../../session/cursors.ts';
import { MAX_PREPARED } from '../../session/prepared.ts';
import { tooLarge } from '../../sql/limits.ts';
import type { Backend } from './backend.ts';
import { type Fields, malformed } from './message-reader.ts';
import { Portal } from './portal.ts';
import { describeRows } from './rows.ts';
import { Statement } from './statement.ts';

interface Bound {
  readonly portal: Portal;
  readonly statement: Statement;
}

/** Parse, Bind, Describe, Execute and Close. What comes before a Sync shares a transaction. */
export class ExtendedQueries {
  private readonly portals = new Map<string, Bound>();

  constructor(private readonly backend: Backend) {}

  async parse(fields: Fields): Promise<void> {
    const { backend } = this;
    const { statements, session, out } = backend;
    const [name, sql] = [fields.string(), fields.string()];
    const oids = fields.list(() => fields.int32() >>> 0);
    fields.end();
    if (name === '') statements.delete(name);
    if (statements.has(name)) {
      const message = `prepared statement "${name}" already exists`;
      throw new ShoalError('duplicatePreparedStatement', message);
    }
    if (statements.size >= MAX_PREPARED) throw tooLarge('prepared statements', MAX_PREPARED);
    backend.source = { sql, script: sql, start: 0 };
    const statement = new Statement(session, sql, oids);
    // The unnamed one is about to be run, which finds the same faults.
    if (name !== '') await statement.check();
    statements.set(name, statement);
    out.message('1');
  }

  async bind(fields: Fields): Promise<void> {
    const { backend, portals } = this;
    const [name, statementName] = [fields.string(), fields.string()];
    const formats = fields.list(() => fields.uint16());
    const values = fields.list(() => fields.value());
    const resultFormats = fields.list(() => fields.uint16());
    fields.end();
    const statement = this.statement(statementName);
    if (name === '') this.closePortal(name);
    if (portals.has(name))
      throw new ShoalError('duplicateCursor', `portal "${name}" already exists`);
    if (portals.size >= MAX_CURSORS) throw tooLarge('open portals', MAX_CURSORS);
    const parameters = await statement.bind(values, formats);
    const portal = new Portal(backend, statement.source, parameters, resultFormats);
    portals.set(name, { portal, statement });
    backend.session.beginImplicit();
    // As in PostgreSQL, a query sees the tables as they are now.
    if (statement.isQuery) await portal.start();
    backend.out.message('2');
  }

  async describe(fields: Fields): Promise<void> {
    const { out } = this.backend;
    const { isPortal, name } = target(fields);
    if (isPortal) {
      const { portal, statement } = this.portal(name);
      const columns = await portal.describe();
      statement.announce(columns);
      return describeRows(out, columns, portal.formats);
    }
    const statement = this.statement(name);
    const { columns, parameterOids } = await statement.describe();
    statement.announce(columns);
    out.message('t', () => {
      out.int16(parameterOids.length);
      for (const oid of parameterOids) out.int32(oid);
    });
    describeRows(out, columns);
  }

  async execute(fields: Fields): Promise<void> {
    const { session, out } = this.backend;
    const [name, most] = [fields.string(), fields.int32()];
    fields.end();
    const { portal, statement } = this.portal(name, most > 0 ? most : Infinity);
    session.beginImplicit();
    statement.checkAnnounced(await portal.start());
    if (session.transactionStatus === 'failed') throw inFailedTransaction();
    const tag = await portal.run(most > 0 ? most : Infinity);
    if (tag) out.message('C', () => out.string(tag));
    else out.message(tag === undefined ? 's' : 'I');
    if (session.transactionStatus === 'idle') this.closePortals();
  }

  close(fields: Fields): void {
    const { isPortal, name } = target(fields);
    if (isPortal) this.closePortal(name);
    else this.backend.statements.delete(name);
    this.backend.out.message('3');
  }

  /** Portals end with their transaction. */
  closePortals(): void {
    for (const name of this.portals.keys()) this.closePortal(name);
  }

  closePortal(name: string): void {
    this.portals.get(name)?.portal.close();
    this.portals.delete(name);
  }

  private statement(name: string): Statement {
    const statement = this.backend.statements.get(name);
    if (!statement) {
      throw new ShoalError('invalidStatementName', `prepared statement "${name}" does not exist`);
    }
    this.backend.source = statement.source;
    return statement;
  }

  /** A cursor that DECLARE has made is a portal too. */
  private portal(name: string, most = Infinity): Bound {
    const { backend } = this;
    const bound = this.portals.get(name);
    backend.source = bound?.portal.source;
    if (bound) return bound;
    if (name === '') throw new ShoalError('invalidCursorName', 'portal "" does not exist');
    const sql = `FETCH ${most === Infinity ? 'ALL' : most} FROM "${name.replaceAll('"', '""')}"`;
    const statement = new Statement(backend.session, sql, []);
    return { statement, portal: new Portal(backend, statement.source) };
  }
}

function target(fields: Fields): { isPortal: boolean; name: string } {
  const [kind, name] = [fields.char(), fields.string()];
  fields.end();
  if (kind !== 'S' && kind !== 'P') throw malformed('it names neither a statement nor a portal');
  return { isPortal: kind === 'P', name };
}
