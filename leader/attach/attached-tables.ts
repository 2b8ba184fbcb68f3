import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { AttachmentDefinition } from '../catalog/objects.ts';
import type { Transaction } from '../catalog/transaction.ts';
import type { AttachedSchema } from '../session/names.ts';
import type { Name } from '../sql/ast.ts';
import type { AttachedCatalog, AttachedContext, AttachedTable } from './attached-catalog.ts';
import type { Attachments } from './attachments.ts';
import { spelling } from './spelling.ts';

/** What names mean in attachments, for one statement. It checks no privilege. */
export class AttachedTables {
  /** A table is opened once, so that both sides of a self-join see the same version. */
  private readonly opened = new Map<string, Promise<AttachedTable | undefined>>();

  constructor(
    readonly attachments: Attachments,
    private readonly transaction: Transaction,
    private readonly context: AttachedContext,
  ) {}

  async catalogOf(attachment: AttachmentDefinition): Promise<AttachedCatalog> {
    return this.attachments.catalogOf(attachment, this.transaction.catalog);
  }

  /** As the source spells it. */
  async findSchema(place: AttachedSchema): Promise<string | undefined> {
    const catalog = await this.catalogOf(place.attachment);
    const schemas = await catalog.schemas(this.context);
    return spelling(schemas, await this.written(place));
  }

  async schema(place: AttachedSchema): Promise<string> {
    const found = await this.findSchema(place);
    if (found !== undefined) return found;
    const { attachment, name } = place;
    const text = await this.written(place);
    const hint = didYouMean(text, await (await this.catalogOf(attachment)).schemas(this.context));
    const message = `schema "${attachment.name}.${text}" does not exist`;
    throw new ShoalError('invalidSchemaName', message, { offset: name?.offset, hint });
  }

  /** The names in a schema that `findSchema` gave. */
  async tables({ attachment }: AttachedSchema, schema: string): Promise<string[]> {
    return (await this.catalogOf(attachment)).tables(schema, this.context);
  }

  async table(place: AttachedSchema, name: Name): Promise<AttachedTable> {
    const catalog = await this.catalogOf(place.attachment);
    const schema = await this.written(place);
    const key = JSON.stringify([place.attachment.id, schema, name.text]);
    const opening = this.opened.get(key) ?? catalog.open(schema, name.text, this.context);
    this.opened.set(key, opening);
    const table = await opening;
    if (table) return table;
    throw await this.missing(place, name);
  }

  async missing(place: AttachedSchema, { text, offset }: Name): Promise<ShoalError> {
    const written = `${place.attachment.name}.${await this.written(place)}`;
    const schema = await this.findSchema(place);
    const hint =
      schema === undefined
        ? `There is no schema "${written}".`
        : didYouMean(text, await this.tables(place, schema));
    const message = `table "${written}.${text}" does not exist`;
    return new ShoalError('undefinedTable', message, { offset, hint });
  }

  private async written({ attachment, name }: AttachedSchema): Promise<string> {
    return name?.text ?? (await this.catalogOf(attachment)).defaultSchema(this.context);
  }
}
