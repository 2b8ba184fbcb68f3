import { defined } from '../../shared/errors/assert.ts';
import type { Join, JoinKind } from '../plan/plan.ts';
import type { Side } from './equalities.ts';

/** What a join does with the rows of one side. */
export interface SideRole {
  /** Its columns reach the output as they are, never padded with NULLs. */
  readonly intact: boolean;
  /** A row that matches nothing has no effect on the output. */
  readonly needsMatch: boolean;
}

const MATCHED: SideRole = { intact: true, needsMatch: true };
const PRESERVED: SideRole = { intact: true, needsMatch: false };
const LOOKED_UP: SideRole = { intact: false, needsMatch: true };
const PADDED: SideRole = { intact: false, needsMatch: false };

export const ROLES: Record<JoinKind, Record<Side, SideRole>> = {
  inner: { left: MATCHED, right: MATCHED },
  left: { left: PRESERVED, right: LOOKED_UP },
  right: { left: LOOKED_UP, right: PRESERVED },
  full: { left: PADDED, right: PADDED },
  semi: { left: MATCHED, right: LOOKED_UP },
  anti: { left: PRESERVED, right: LOOKED_UP },
  rightSemi: { left: LOOKED_UP, right: MATCHED },
  rightAnti: { left: LOOKED_UP, right: PRESERVED },
  mark: { left: PRESERVED, right: LOOKED_UP },
  single: { left: PRESERVED, right: LOOKED_UP },
};

/** The kind that gives the same rows with the sides exchanged. */
export const MIRRORS: Partial<Record<JoinKind, JoinKind>> = {
  inner: 'inner',
  left: 'right',
  right: 'left',
  full: 'full',
  semi: 'rightSemi',
  rightSemi: 'semi',
  anti: 'rightAnti',
  rightAnti: 'anti',
};

export function mirrored(join: Join): Join {
  const type = defined(MIRRORS[join.type], `mirror of a ${join.type} join`);
  const keys = join.keys.map((key) => ({ ...key, left: key.right, right: key.left }));
  return { ...join, type, left: join.right, right: join.left, keys };
}
