import { ShoalError } from '../../shared/errors/shoal-error.ts';

/** The error that a statement must end in. `text` is all that its user is told. */
export async function failureOf(statement: Promise<unknown>) {
  try {
    await statement;
  } catch (error) {
    if (!(error instanceof ShoalError)) throw error;
    return { sqlState: error.sqlState, text: [error.message, error.hint].join('\n') };
  }
  throw new Error('the statement succeeded');
}
