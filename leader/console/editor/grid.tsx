import { useState } from 'react';
import type { Rows } from '../../server/http/messages.ts';
import { count } from '../format.ts';

/** A page has fewer rows if they are wide, since each cell costs the browser the same. */
const PAGE = { rows: 200, cells: 10_000 };
const PREVIEW_CHARACTERS = 200;

export function Grid({ columns, rows, isPlan }: Rows & { isPlan: boolean }) {
  const [first, setFirst] = useState(0);
  if (isPlan && columns.length === 1) {
    return <pre className="scrolls plan-text">{rows.map(([line]) => line).join('\n')}</pre>;
  }
  const size = Math.min(PAGE.rows, Math.ceil(PAGE.cells / columns.length));
  const page = rows.slice(first, first + size);
  return (
    <>
      <div className="scrolls" key={first}>
        <table className="grid">
          <thead>
            <tr>
              <td />
              {columns.map(({ name, type, isNumeric }, at) => (
                <th key={at} className={isNumeric ? 'number' : undefined}>
                  {name}
                  <small>{type.toLowerCase()}</small>
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {page.map((row, index) => (
              <tr key={index}>
                <th scope="row">{first + index + 1}</th>
                {row.map((value, at) => (
                  <td key={at} className={columns[at].isNumeric ? 'number' : undefined}>
                    <Value text={value} />
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
      {rows.length > size && (
        <div className="toolbar pager">
          <button type="button" disabled={first === 0} onClick={() => setFirst(first - size)}>
            Previous
          </button>
          <button
            type="button"
            disabled={first + size >= rows.length}
            onClick={() => setFirst(first + size)}
          >
            Next
          </button>
          <span className="muted">
            Rows {count(first + 1)} to {count(first + page.length)} of {count(rows.length)}
          </span>
        </div>
      )}
    </>
  );
}

function Value({ text }: { text: string | null }) {
  const [isWhole, setWhole] = useState(false);
  if (text === null) return <i className="muted">NULL</i>;
  if (text.length <= PREVIEW_CHARACTERS) return text;
  if (isWhole) return <div className="whole">{text}</div>;
  return (
    <>
      {text.slice(0, PREVIEW_CHARACTERS / 2)}…{' '}
      <button type="button" className="quiet" onClick={() => setWhole(true)}>
        Show all
      </button>
    </>
  );
}
