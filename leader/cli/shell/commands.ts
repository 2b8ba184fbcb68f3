import { ShoalError } from '../../../shared/errors/shoal-error.ts';
import { quoteLiteral } from '../../../shared/runtime/scalar/quoting.ts';

export const COMMAND_NAMES = ['\\?', '\\d', '\\dn', '\\dt', '\\fit', '\\q', '\\timing'];

const HELP = String.raw`\d NAME           The columns of a table or view
\dt [PATTERN]     Tables and views; * stands for any text
\dn               Schemas
\fit [on|off]     Cut results to fit the terminal, or show all of them
\timing [on|off]  Show how long each statement took
\?                This help
\q                Leave, as Ctrl-D does

Enter runs what ends in a semicolon, and Alt-Enter always starts a line.
Tab completes. Ctrl-R finds what is typed in the history. Ctrl-C cancels.
`;

export interface Switches {
  fit: boolean;
  timing: boolean;
}

/** What a backslash command comes to: a statement to run, or something to say. */
export function interpret(line: string, switches: Switches): { sql: string } | { text: string } {
  const [name] = line.trim().split(/[\s;]/, 1);
  const argument = line.trim().slice(name.length).replace(/;$/, '').trim();
  switch (name) {
    case '\\?':
      return { text: HELP };
    case '\\d':
      return { sql: argument ? `DESCRIBE ${argument}` : tablesLike('*') };
    case '\\dt':
      return { sql: tablesLike(argument || '*') };
    case '\\dn':
      return { sql: 'SELECT schema_name AS name FROM svv_all_schemas ORDER BY 1' };
    case '\\fit':
    case '\\timing': {
      const which = name === '\\fit' ? 'fit' : 'timing';
      if (!/^(on|off|)$/i.test(argument)) throw refusal(`${name} takes on or off`);
      switches[which] = argument ? argument.toLowerCase() === 'on' : !switches[which];
      return { text: `${name} is ${switches[which] ? 'on' : 'off'}\n` };
    }
    default:
      throw refusal(`there is no command ${name}`);
  }
}

function tablesLike(pattern: string): string {
  const like = pattern.replace(/[\\%_]/g, '\\$&').replaceAll('*', '%');
  const subject = pattern.includes('.') ? "table_schema || '.' || table_name" : 'table_name';
  return `SELECT table_schema AS schema, table_name AS name, lower(table_type) AS type
    FROM svv_tables WHERE ${subject} ILIKE ${quoteLiteral(like)} ORDER BY 1, 2`;
}

function refusal(message: string): ShoalError {
  return new ShoalError('syntaxError', message, { hint: '\\? lists the commands.' });
}
