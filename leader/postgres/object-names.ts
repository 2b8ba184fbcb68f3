// The names by which `regclass` and its like are read and written.

import { nameKey, type ObjectNoun } from '../../shared/runtime/scalar/catalog.ts';
import { quoteIdentifier } from '../../shared/runtime/scalar/quoting.ts';
import { PUBLIC } from '../catalog/access-objects.ts';
import { DATABASE, SYSTEM_SCHEMA } from '../catalog/objects.ts';
import { type PostgresCatalog, qualifiedName } from './catalog.ts';
import { DATABASE_OID } from './oids.ts';
import { INPUT_FUNCTIONS, POSTGRES_TYPES } from './types.ts';

interface Named {
  readonly oid: number;
  /** As it is shown. */
  readonly name: string;
  /** The other ways to write it. */
  readonly synonyms?: readonly string[];
}

const TYPE_SYNONYMS: Readonly<Record<string, readonly string[]>> = {
  int4: ['int'],
  float8: ['float'],
  numeric: ['decimal', 'dec'],
};

export function namedObjects(catalog: PostgresCatalog, noun: ObjectNoun): Named[] {
  const plain = ({ oid, name }: Named) => ({ oid, name: quoteIdentifier(name) });
  switch (noun) {
    case 'relation':
      return [...catalog.objects.classes.values()].map((each) => {
        const full = qualifiedName(each);
        const synonyms = [full, `${DATABASE}.${full}`];
        return { oid: each.oid, name: catalog.shortName(each), synonyms };
      });
    case 'schema':
      return [...catalog.objects.schemas.values()].map(plain);
    case 'role':
      return [...catalog.objects.roles.values(), { oid: 0, name: PUBLIC }].map(plain);
    case 'database':
      return [{ oid: DATABASE_OID, name: DATABASE }];
    case 'function':
      return INPUT_FUNCTIONS.map((each) => ({ ...each, synonyms: [builtIn(each.name)] }));
    case 'type':
      return POSTGRES_TYPES.map(({ oid, name, spelling, element }) => {
        const flat = element?.name ?? name;
        const bases = [flat, builtIn(flat), ...(TYPE_SYNONYMS[flat] ?? [])];
        const synonyms = [
          name,
          builtIn(name),
          ...bases.map((base) => (element ? `${base}[]` : base)),
        ];
        return { oid, name: spelling, synonyms };
      });
  }
}

/** The keys are those of `nameKey`. A table's name comes before that of an index. */
export function oidsByName(catalog: PostgresCatalog, noun: ObjectNoun): [string, number][] {
  return namedObjects(catalog, noun)
    .reverse()
    .flatMap(({ oid, name, synonyms = [] }) =>
      [name, ...synonyms].map((each): [string, number] => [nameKey(each), oid]),
    );
}

function builtIn(name: string): string {
  return `${SYSTEM_SCHEMA}.${name}`;
}
