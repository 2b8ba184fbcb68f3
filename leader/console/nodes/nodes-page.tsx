import type { ListedNode } from '../../server/http/messages.ts';
import { bytes, count, moment, percent } from '../format.ts';
import { Bar, Figures } from '../parts/figures.tsx';
import { Problem } from '../parts/problem.tsx';
import { useReading } from '../use-reading.ts';

const REFRESH_MS = 2000;
const CACHES: Readonly<Record<string, string>> = {
  code: 'Code cache',
  footers: 'Footer cache',
  columns: 'Column cache',
};

export function NodesPage() {
  const { value: nodes, failure } = useReading('nodes', {}, { everyMs: REFRESH_MS });
  return (
    <main className="page scrolls">
      <Problem failure={failure} />
      {nodes?.length === 1 && <p className="empty">No compute node has joined.</p>}
      <div className="cards">
        {nodes?.map((node) => (
          <NodeCard key={node.address} {...node} />
        ))}
      </div>
    </main>
  );
}

function NodeCard({
  node,
  address,
  poolBytes,
  poolUsedBytes,
  caches = {},
  ...figures
}: ListedNode) {
  const title = node < 0 ? 'Leader' : `Node ${node}`;
  const shown = (value: number | undefined, format: (value: number) => string) =>
    value === undefined ? undefined : format(value);
  return (
    <section className="card" aria-label={title}>
      <div className="toolbar">
        <h2>{title}</h2>
        {node >= 0 && <span className="muted mono">{address}</span>}
        {figures.startMs === undefined ? (
          <span className="badge failed last">does not answer</span>
        ) : (
          <span className="muted last">since {moment(figures.startMs)}</span>
        )}
      </div>
      <Figures
        of={{
          Slices: figures.slices,
          Queries: figures.queries,
          'Resident memory': shown(figures.residentBytes, bytes),
          'Spill on disk': shown(figures.spillBytes, bytes),
          'Sent to nodes': shown(figures.sentBytes, bytes),
        }}
      />
      <table className="list">
        <thead>
          <tr>
            <th colSpan={2}>Memory</th>
            <th className="number">Used</th>
            <th className="number">Limit</th>
            <th className="number">Entries</th>
            <th className="number">Hits</th>
          </tr>
        </thead>
        <tbody>
          {poolBytes !== undefined && poolUsedBytes !== undefined && (
            <tr title="Running queries and the column cache share it">
              <Use name="Pool" used={poolUsedBytes} limit={poolBytes} />
              <td colSpan={2} />
            </tr>
          )}
          {Object.entries(caches).map(([name, { entries, hits, misses, ...size }]) => (
            <tr key={name}>
              <Use name={CACHES[name]} used={size.bytes} limit={size.capacityBytes} />
              <td className="number">{count(entries)}</td>
              <td className="number" title={`${count(hits)} of ${count(hits + misses)}`}>
                {hits + misses > 0 && percent(hits, hits + misses)}
              </td>
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

function Use({ name, used, limit }: { name: string; used: number; limit: number }) {
  return (
    <>
      <td>{name}</td>
      <td className="wide">
        <Bar part={used} whole={limit} />
      </td>
      <td className="number">{bytes(used)}</td>
      <td className="number">{bytes(limit)}</td>
    </>
  );
}
