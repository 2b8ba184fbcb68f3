import type { Written } from '../../shared/task/write-spec.ts';
import type { QueryStatistics } from '../session/session.ts';

export interface WriteOutcome {
  /** For each target, in order. */
  readonly targets: readonly Written[];
  readonly statistics: QueryStatistics;
}
