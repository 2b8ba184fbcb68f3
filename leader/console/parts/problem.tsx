import type { Failure } from '../../server/http/messages.ts';

export function Problem({ failure }: { failure?: Partial<Failure> }) {
  if (!failure?.message) return null;
  return (
    <div className="problem" role="alert">
      <pre>{failure.message}</pre>
      {failure.hint && <p>{failure.hint}</p>}
      {failure.sqlState && <p className="muted">SQLSTATE {failure.sqlState}</p>}
    </div>
  );
}
