import { quoteIdentifier } from '../../shared/runtime/scalar/quoting.ts';
import { permissionsOf, type Securable } from '../access/permissions.ts';
import type { Rights } from '../access/rights.ts';
import type { RoleId } from '../catalog/access-objects.ts';
import {
  type ColumnDefinition,
  INFORMATION_SCHEMA,
  type ObjectId,
  SYSTEM_SCHEMA,
  TEMPORARY_SCHEMA,
} from '../catalog/objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import type { Names } from '../session/names.ts';
import { givesWay } from '../sources/system/system-table.ts';
import { objectsOf, type PgClass, type PgObjects, type PgSchema } from './objects.ts';
import { OIDS } from './oids.ts';

export type PgColumn = Omit<ColumnDefinition, 'id' | 'children'>;

/** The catalog as PostgreSQL would show it to one statement. It does no work until it is asked. */
export class PostgresCatalog {
  /** These two take I/O, so they are filled in before binding, if the statement needs them. */
  readonly viewColumns = new Map<ObjectId, readonly PgColumn[]>();
  readonly tableBytes = new Map<ObjectId, number>();
  private numbered?: PgObjects;
  private roleOids?: ReadonlyMap<RoleId, number>;
  private visible?: ReadonlyMap<string, PgClass>;

  constructor(
    readonly catalog: CatalogView,
    readonly names: Names,
    readonly rights: Rights,
  ) {}

  get objects(): PgObjects {
    this.numbered ??= objectsOf(
      this.catalog,
      this.rights.roles.all(),
      [SYSTEM_SCHEMA, INFORMATION_SCHEMA]
        .flatMap((schema) => this.names.relationsIn(schema))
        .filter((relation) => relation.kind === 'system'),
    );
    return this.numbered;
  }

  columnsOf(object: PgClass): readonly PgColumn[] {
    if (object.kind === 'index') {
      const { columns } = object.table.definition;
      return object.columns.map((position) => {
        const { name, type, length, padded } = columns[position - 1];
        return { name, type, length, padded, required: false };
      });
    }
    const { definition } = object;
    if (definition.kind === 'table') return definition.columns;
    if (definition.kind === 'view') return this.viewColumns.get(definition.id) ?? [];
    return definition.columns.map((column) => ({ ...column, required: false }));
  }

  /** 0 stands for PUBLIC. */
  roleOid(id: RoleId): number {
    this.roleOids ??= new Map(
      [...this.objects.roles.values()].map(({ oid, definition }) => [definition.id, oid]),
    );
    return this.roleOids.get(id) ?? 0;
  }

  ownerOid(object: PgClass | PgSchema): number {
    const securable = securableOf(object);
    return securable ? this.roleOid(this.rights.ownerOf(securable)) : OIDS.administrator;
  }

  ownerName(object: PgClass | PgSchema): string | undefined {
    return this.objects.roles.get(this.ownerOid(object))?.name;
  }

  permissionsOf(object: Securable) {
    return permissionsOf(this.catalog, object);
  }

  /** `current_schemas`. The implicit ones are those that are searched without being on the path. */
  searchedSchemas(withImplicit: boolean): string[] {
    const hasTemporary = this.names.relationsIn(TEMPORARY_SCHEMA).length > 0;
    return this.names.visibleSchemas().filter((name) => {
      if (name === TEMPORARY_SCHEMA) return withImplicit && hasTemporary;
      return withImplicit || name !== SYSTEM_SCHEMA || this.names.searchPath.includes(name);
    });
  }

  /** Whether its bare name finds it. */
  isVisible(object: PgClass): boolean {
    if (!this.visible) {
      const classes = [...this.objects.classes.values()];
      const yields = (each: PgClass) =>
        Number(each.kind === 'relation' && givesWay(each.definition));
      const searched = this.names
        .visibleSchemas()
        .flatMap((name) => classes.filter(({ schema }) => schema.name === name))
        .sort((a, b) => yields(a) - yields(b));
      this.visible = new Map(searched.reverse().map((each) => [each.name, each]));
    }
    return this.visible.get(object.name) === object;
  }

  /** As SQL, with its schema if it needs that. */
  shortName(object: PgClass): string {
    return this.isVisible(object) ? quoteIdentifier(object.name) : qualifiedName(object);
  }
}

export function qualifiedName({ schema, name }: PgClass): string {
  return `${quoteIdentifier(schema.name)}.${quoteIdentifier(name)}`;
}

/** What holds its owner and grants: for an index, the table. Undefined if it is built in. */
export function securableOf(object: PgClass | PgSchema): Securable | undefined {
  const { definition } = 'table' in object ? object.table : object;
  return definition?.kind === 'system' ? undefined : definition;
}

export function commentOn(object: PgClass | PgSchema): string | undefined {
  if ('table' in object || object.definition?.kind === 'system') return undefined;
  return object.definition?.comment;
}
