import { LRUCache } from 'lru-cache';
import { assert } from '../../shared/errors/assert.ts';
import type { Datum } from '../../shared/types/datum.ts';
import type { BindContext } from '../bind/binder.ts';
import type { Catalog } from '../bind/catalog.ts';
import { visitPlan } from '../bind/walk-nested.ts';
import { sessionZone } from '../functions/session-zone.ts';
import type { OptimizeOptions } from '../optimize/optimize.ts';
import { keyOfData } from '../plan/key-of-data.ts';
import { Ids, type Query } from '../plan/plan.ts';
import { printPlan } from '../plan/print-plan.ts';
import type * as ast from '../sql/ast.ts';
import { parse } from '../sql/parser.ts';

const MAX_QUERIES = 128;
const MAX_CHARACTERS = 256 << 10;
const MAX_QUERY_CHARACTERS = 32 << 10;
/** Views and folded constants can make a large plan of a short text. */
const MAX_PLAN_SIZE = 1 << 20;
/** What a column of a plan counts for, in characters. */
const COLUMN_SIZE = 100;

interface KeptPlan {
  readonly query: Query;
  readonly lastId: number;
  /** The parameters and the settings that it was made for. */
  readonly key: string;
}

/** A plan behind one weak key for each of its inputs, so that it keeps no old version alive. */
type Chain = WeakMap<object, Chain> | KeptPlan;

/**
 * The syntax trees of recent queries, and the last plan of each. Every run still looks up its names,
 * checks its privileges and lists its files; it gets the plan only if it has found the same things.
 */
export class PlanCache {
  private readonly parsed = new LRUCache<string, ast.ParsedStatement>({
    max: MAX_QUERIES,
    maxSize: MAX_CHARACTERS,
    maxEntrySize: MAX_QUERY_CHARACTERS,
    sizeCalculation: (_, sql) => sql.length,
  });
  /** Has an entry for each tree in `parsed`. */
  private readonly plans = new WeakMap<ast.Query, Chain | undefined>();
  private readonly checksHits = process.env.SHOAL_CHECK_PLANS === '1';

  parse(sql: string): ast.ParsedStatement {
    const known = this.parsed.get(sql);
    if (known) return known;
    const parsed = parse(sql);
    if (parsed.statement.kind === 'query' && this.parsed.set(sql, parsed).has(sql)) {
      this.plans.set(parsed.statement, undefined);
    }
    return parsed;
  }

  /** `make` binds and optimises with these options. It is not called if it was with the same inputs. */
  plan(
    syntax: ast.Query,
    context: BindContext,
    options: OptimizeOptions,
    make: (context: BindContext) => Query,
  ): Query {
    const { catalog, ids, parameters } = context;
    const { inputs } = catalog;
    const isSmall = sizeOfValues(parameters.map(({ value }) => value)) <= MAX_QUERY_CHARACTERS;
    if (!inputs || !isSmall || !this.plans.has(syntax)) return make(context);
    const key = keyOfData([parameters, sessionZone().name, options]);
    const kept = follow(this.plans.get(syntax), inputs);
    if (kept?.key === key) {
      if (this.checksHits) checkHit(kept, make({ ...context, ids: new Ids() }));
      ids.skipTo(kept.lastId);
      return kept.query;
    }

    // The time, the user, a setting or PostgreSQL's catalog would become a literal of the plan.
    let readsFacts = false;
    const watched: Catalog = {
      ...catalog,
      get facts() {
        readsFacts = true;
        return catalog.facts;
      },
    };
    const query = make({ ...context, catalog: watched });
    const made = { query, lastId: ids.last, key };
    if (!readsFacts && sizeOf(made) <= MAX_PLAN_SIZE) this.plans.set(syntax, chain(inputs, made));
    return query;
  }
}

function chain(inputs: readonly object[], plan: KeptPlan): Chain {
  return inputs.reduceRight<Chain>((rest, input) => new WeakMap([[input, rest]]), plan);
}

function follow(first: Chain | undefined, inputs: readonly object[]): KeptPlan | undefined {
  let link = first;
  for (const input of inputs) link = link instanceof WeakMap ? link.get(input) : undefined;
  return link instanceof WeakMap ? undefined : link;
}

function sizeOf({ query, lastId, key }: KeptPlan): number {
  let size = key.length + lastId * COLUMN_SIZE;
  visitPlan(query.plan, {
    expr: (expr) => {
      if (expr.kind === 'literal') size += sizeOfValues([expr.value]);
    },
    plan: (plan) => {
      if (plan.kind === 'values') size += sizeOfValues(plan.rows.flat());
    },
  });
  return size;
}

function sizeOfValues(values: readonly Datum[]): number {
  const sizeOfValue = (value: Datum) =>
    typeof value === 'string' || value instanceof Uint8Array ? value.length : 1;
  return values.reduce<number>((sum, value) => sum + sizeOfValue(value), 0);
}

function checkHit({ query }: KeptPlan, fresh: Query): void {
  const textOf = ({ plan, output }: Query) => printPlan(plan) + keyOfData(output);
  assert(textOf(query) === textOf(fresh), 'a kept plan is the one that would be made now');
}
