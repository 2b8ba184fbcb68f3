import { loadTpc, type Tpc } from '../tpc/data.ts';

export const TABLES = 'customer lineitem nation orders part partsupp region supplier'.split(' ');

export const QUERY_NUMBERS = Array.from({ length: 22 }, (_, i) => i + 1);

export type Tpch = Tpc;

export const loadTpch = (scale: number): Tpch => loadTpc('tpch', scale);
