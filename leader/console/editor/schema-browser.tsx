import { useState } from 'react';
import type { Failure, ListedRelation } from '../../server/http/messages.ts';
import { count } from '../format.ts';
import { Problem } from '../parts/problem.tsx';
import { useReading } from '../use-reading.ts';

const MAX_SHOWN = 500;

interface Shared {
  readonly version: number;
  onPick(sql: string): void;
}

interface Props extends Shared {
  readonly relations?: readonly ListedRelation[];
  readonly failure?: Failure;
  onRefresh(): void;
}

export function SchemaBrowser({ relations = [], failure, onRefresh, ...shared }: Props) {
  const [search, setSearch] = useState('');
  const isSystem = ({ kind }: ListedRelation) => Number(kind === 'system');
  const found = relations
    .filter(({ schema, name }) => `${schema}.${name}`.toLowerCase().includes(search.toLowerCase()))
    .sort(
      (a, b) =>
        isSystem(a) - isSystem(b) ||
        a.schema.localeCompare(b.schema) ||
        a.name.localeCompare(b.name),
    );
  const schemas = [...new Set(found.map(({ schema }) => schema))];
  return (
    <aside className="schemas" aria-label="Schemas">
      <div className="toolbar">
        <input
          type="search"
          placeholder="Find a table"
          aria-label="Find a table"
          onChange={(event) => setSearch(event.target.value.trim())}
        />
        <button
          type="button"
          className="quiet"
          aria-label="Refresh"
          title="Refresh"
          onClick={onRefresh}
        >
          ↻
        </button>
      </div>
      <div className="scrolls">
        <Problem failure={failure} />
        {schemas.map((schema) => {
          const own = found.filter((each) => each.schema === schema);
          return (
            <details key={schema} open={search !== '' || !isSystem(own[0])}>
              <summary className="schema">
                <span className="name">{schema}</span>
                <span className="muted">{count(own.length)}</span>
              </summary>
              {own.slice(0, MAX_SHOWN).map((relation) => (
                <Relation key={relation.name} relation={relation} {...shared} />
              ))}
              {own.length > MAX_SHOWN && <p className="muted">Search to find the others.</p>}
            </details>
          );
        })}
      </div>
    </aside>
  );
}

function Relation(props: Shared & { relation: ListedRelation }) {
  const { name, kind, sqlSchema, sqlName } = props.relation;
  const [isOpen, setOpen] = useState(false);
  return (
    <details className="relation" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary title={name}>
        <span className="name">{name}</span>
        {kind === 'view' && <span className="muted">view</span>}
        <button
          type="button"
          className="quiet"
          aria-label={`Insert ${name}`}
          onClick={() => props.onPick(`${sqlSchema}.${sqlName}`)}
        >
          Insert
        </button>
      </summary>
      {isOpen && <Columns {...props} />}
    </details>
  );
}

function Columns({
  relation: { schema, name },
  version,
  onPick,
}: Shared & { relation: ListedRelation }) {
  const { value: columns, failure } = useReading('columns', { schema, name }, { version });
  return (
    <div className="columns">
      <Problem failure={failure} />
      {columns?.map(({ name, sqlName, type, keys }) => (
        <button type="button" key={name} title={`${name} ${type}`} onClick={() => onPick(sqlName)}>
          <span className="name">{name}</span>
          {keys.map((key) => (
            <span key={key} className="key" title={key}>
              {key.slice(0, 4)}
            </span>
          ))}
          <span className="muted">{type.toLowerCase()}</span>
        </button>
      ))}
    </div>
  );
}
