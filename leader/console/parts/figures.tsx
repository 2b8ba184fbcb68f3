import type { ReactNode } from 'react';
import { width } from '../format.ts';

/** Names over their values, in a row. One without a value is left out. */
export function Figures({ of }: { of: Record<string, ReactNode> }) {
  return (
    <dl className="figures">
      {Object.entries(of).map(
        ([name, value]) =>
          value !== undefined && (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Bar({ part, whole, tone = '' }: { part: number; whole: number; tone?: string }) {
  return (
    <span className="bar">
      {part > 0 && <span className={tone} style={{ width: width(part, whole) }} />}
    </span>
  );
}
