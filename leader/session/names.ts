import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Rights } from '../access/rights.ts';
import { matchName, onlyTable } from '../bind/names.ts';
import type { Privilege } from '../catalog/access-objects.ts';
import { ADMIN } from '../catalog/access-objects.ts';
import { allRelations } from '../catalog/catalog-view.ts';
import {
  type AttachmentDefinition,
  DATABASE,
  INFORMATION_SCHEMA,
  type Relation,
  type SchemaDefinition,
  SYSTEM_SCHEMA,
  type TableDefinition,
  TEMPORARY_SCHEMA,
} from '../catalog/objects.ts';
import type { CatalogView } from '../catalog/transaction.ts';
import { givesWay, type SystemTable } from '../sources/system/system-table.ts';
import { SYSTEM_TABLES } from '../sources/system/system-tables.ts';
import type { Name, ObjectName, SchemaName } from '../sql/ast.ts';

export type NamedRelation = Relation | SystemTable;

/** A schema of an attachment, which need not exist. Without a name, its default one. */
export interface AttachedSchema {
  readonly attachment: AttachmentDefinition;
  readonly name?: Name;
}

const NOUNS = { table: 'a table', view: 'a view', system: 'a system table' } as const;

/** What names mean, given a search path. Case is ignored unless the exact spelling is there. */
export class Names {
  /** It follows the catalog of `holder` as that changes. With `rights`, a schema needs USAGE. */
  constructor(
    private readonly holder: { readonly catalog: CatalogView },
    readonly searchPath: readonly string[],
    private readonly rights?: Rights,
  ) {}

  /** The first schema of the path that exists. */
  currentSchema(): string | undefined {
    return this.schemasOnPath().at(0);
  }

  /** Those whose objects need no schema in their names, in the order they are searched. */
  visibleSchemas(): string[] {
    return [...new Set([TEMPORARY_SCHEMA, SYSTEM_SCHEMA, ...this.schemasOnPath()])];
  }

  findAttachment({ text }: Name): AttachmentDefinition | undefined {
    return matchName(this.holder.catalog.all('attachment'), text, ({ name }) => name).at(0);
  }

  /** Undefined for the warehouse's own database. */
  attachment(name: Name): AttachmentDefinition | undefined {
    const { text, offset } = name;
    const attachment = this.findAttachment(name);
    if (attachment || text.toLowerCase() === DATABASE) return attachment;
    const known = this.holder.catalog.all('attachment').map((each) => each.name);
    const hint =
      didYouMean(text, known) ??
      `The warehouse is "${DATABASE}", and ATTACH adds others. A file's name goes in single quotes.`;
    throw new ShoalError('invalidCatalogName', `database "${text}" does not exist`, {
      offset,
      hint,
    });
  }

  /** Undefined if it is the warehouse's to have, whose schemas come before attachments. */
  attached(schema: SchemaName | undefined): AttachedSchema | undefined {
    if (schema?.database) {
      const attachment = this.attachment(schema.database);
      return attachment && { attachment, name: schema };
    }
    const attachment = schema && !isBuiltIn(schema.text) && this.findAttachment(schema);
    return attachment && !this.findSchema(schema) ? { attachment } : undefined;
  }

  /** The statements that attachments take ask `attached` first. All others end up here. */
  refuseAttached(schema: SchemaName | undefined): void {
    const attachment = this.attached(schema)?.attachment;
    if (!attachment) return;
    const { name, type } = attachment;
    const more = type === 'iceberg' ? ', CREATE and DROP of tables and schemas,' : '';
    const hint = `It takes queries${more} and INSERT. Its privileges are granted ON DATABASE.`;
    const message = `this statement is not supported on the attached database "${name}"`;
    const offset = (schema?.database ?? schema)?.offset;
    throw new ShoalError('featureNotSupported', message, { offset, hint });
  }

  findSchema(schema: SchemaName): SchemaDefinition | undefined {
    if (schema.database) this.refuseAttached(schema);
    return matchName(this.holder.catalog.all('schema'), schema.text, ({ name }) => name).at(0);
  }

  schema(name: SchemaName): SchemaDefinition {
    const schema = this.findSchema(name);
    if (schema) return schema;
    this.refuseAttached(name);
    const { text, offset } = name;
    if (isBuiltIn(text)) {
      throw new ShoalError('insufficientPrivilege', `schema "${text}" is built in`, { offset });
    }
    const known = this.holder.catalog.all('schema').map((each) => each.name);
    const hint = didYouMean(text, known);
    throw new ShoalError('invalidSchemaName', `schema "${text}" does not exist`, { offset, hint });
  }

  /** Undefined for what is temporary or built in. */
  schemaOf({ schema }: { readonly schema: string }): SchemaDefinition | undefined {
    return this.holder.catalog.all('schema').find(({ name }) => name === schema);
  }

  /** Where an object of this name may be. */
  schemasFor({ schema }: Pick<ObjectName, 'schema'>): string[] {
    if (!schema) return this.visibleSchemas();
    this.refuseAttached(schema);
    if (isBuiltIn(schema.text)) return [schema.text];
    const found = this.findSchema(schema);
    if (found) this.rights?.check('usage', found, schema.offset);
    return found ? [found.name] : [];
  }

  find(name: ObjectName): NamedRelation | undefined {
    const schemas = this.schemasFor(name);
    const { text } = name.name;
    const exact = firstFound(
      schemas.map((schema) =>
        isSystem(schema)
          ? SYSTEM_TABLES.find((table) => table.name === text && table.schema === schema)
          : this.holder.catalog.relation(schema, text),
      ),
    );
    if (exact) return exact;
    for (const schema of schemas) {
      const found = onlyTable(this.relationsIn(schema), name.name, (each) => each.name);
      if (found) return found;
    }
    return undefined;
  }

  relation(name: ObjectName, noun = 'table or view'): NamedRelation {
    const relation = this.find(name);
    if (relation) return relation;
    throw this.missing(name, noun);
  }

  table(name: ObjectName, privilege?: Privilege): TableDefinition {
    const relation = this.relation(name, 'table');
    if (relation.kind !== 'table') throw wrongKind(relation, 'table', name);
    if (privilege) this.rights?.check(privilege, relation, name.offset);
    return relation;
  }

  relationsIn(schema: string): readonly NamedRelation[] {
    if (isSystem(schema)) return SYSTEM_TABLES.filter((table) => table.schema === schema);
    return allRelations(this.holder.catalog).filter((relation) => relation.schema === schema);
  }

  /** `others` are further names that would have done in its place. */
  missing(name: ObjectName, noun: string, others: readonly string[] = []): ShoalError {
    const spelled = name.schema ? `${name.schema.text}.${name.name.text}` : name.name.text;
    const details = { offset: name.offset, hint: this.suggest(name, others) };
    return new ShoalError('undefinedTable', `${noun} "${spelled}" does not exist`, details);
  }

  private suggest({ schema, name }: ObjectName, others: readonly string[]): string | undefined {
    const schemas = this.holder.catalog.all('schema').map((each) => each.name);
    const [elsewhere] = schemas.flatMap((each) =>
      matchName(this.relationsIn(each), name.text, (relation) => relation.name),
    );
    if (elsewhere) return `Did you mean "${elsewhere.schema}.${elsewhere.name}"?`;
    const searched = this.schemasFor({ schema });
    if (schema && searched.length === 0) {
      const fix = didYouMean(schema.text, schemas) ?? "A file's name goes in single quotes.";
      return `There is no schema "${schema.text}". ${fix}`;
    }
    if (/[./]/.test(name.text)) return "A file's name goes in single quotes.";
    const known = searched.flatMap((each) => this.relationsIn(each)).map((each) => each.name);
    return didYouMean(name.text, [...others, ...known]);
  }

  private schemasOnPath(): string[] {
    const { rights } = this;
    // Who never made a user is `admin`, and a schema of that name must not capture their tables.
    const own = rights && rights.user.id !== ADMIN ? rights.user.name : '$user';
    return this.searchPath
      .map((text) => (text === '$user' ? own : text))
      .flatMap((text) => this.findSchema({ text, offset: 0 }) ?? [])
      .filter((schema) => rights?.has('usage', schema) ?? true)
      .map(({ name }) => name);
  }
}

/** Of what each schema has under one name, in the order of the search. */
export function firstFound(found: readonly (NamedRelation | undefined)[]) {
  return found.find((relation) => relation && !givesWay(relation)) ?? found.find(Boolean);
}

export function wrongKind(
  relation: NamedRelation,
  wanted: 'table' | 'view',
  { offset }: ObjectName,
  hint?: string,
): ShoalError {
  const is = `"${relation.name}" is ${NOUNS[relation.kind]}`;
  const message =
    relation.kind === 'system' ? `${is}, which is read-only` : `${is}, not a ${wanted}`;
  return new ShoalError('wrongObjectType', message, { offset, hint });
}

function isBuiltIn(schema: string): boolean {
  return schema === TEMPORARY_SCHEMA || isSystem(schema);
}

function isSystem(schema: string): boolean {
  return schema === SYSTEM_SCHEMA || schema === INFORMATION_SCHEMA;
}
