import type { View } from '../bind/catalog.ts';
import type { Relation, ViewBinding, ViewDefinition } from '../catalog/objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import type { TableReference } from '../sql/ast.ts';
import { Parser } from '../sql/parser.ts';

interface ParsedView extends View {
  readonly references: readonly TableReference[];
}

const parsed = new WeakMap<ViewDefinition, ParsedView>();

/** A view's text, parsed once for each version of its definition. */
export function parsedView(definition: ViewDefinition): ParsedView {
  const known = parsed.get(definition);
  if (known) return known;
  const parser = new Parser(definition.sql);
  const asName = (text: string) => ({ text, offset: 0 });
  const view: ParsedView = {
    kind: 'view',
    id: definition.id,
    name: asName(definition.name),
    columns: definition.columns.map(asName),
    query: parser.query(),
    references: parser.references,
  };
  parsed.set(definition, view);
  return view;
}

/** A view of files can be dropped from under its readers, who then take whatever has its name. */
export function boundRelation(catalog: CatalogView, binding: ViewBinding): Relation | undefined {
  const bound = catalog.get(binding.id);
  return bound && 'schema' in bound ? bound : catalog.relation(binding.schema, binding.name);
}
