import { randomUUID } from 'node:crypto';
import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { Secret } from '../../shared/storage/secret.ts';
import { defineLogin, type Login } from '../attach/options.ts';
import type { SecretDefinition } from '../catalog/objects.ts';
import type { CatalogView, Transaction } from '../catalog/transaction.ts';
import type { CreateSecret, Name } from '../sql/ast.ts';
import { defineSecret } from './define-secret.ts';
import type { Seal } from './seal.ts';
import type { NamedOptions } from './secret-options.ts';

/** What is sealed: the options as given, so that what they leave out follows the environment. */
type Options = readonly (readonly [name: string, values: readonly string[]])[];

/** The warehouse's secrets. Those in the catalog last, and temporary ones end with the leader. */
export class Secrets {
  private readonly temporary = new Map<string, Secret | Login>();
  private readonly opened = new WeakMap<SecretDefinition, Secret | Login>();

  constructor(
    /** The environment's, for any path. */
    private readonly ambient: Secret,
    /** For the warehouse's own files, which no secret of a user's may redirect. */
    private readonly own: Secret,
    private readonly seal: Seal,
  ) {}

  /** Those for S3. Of two with the same scope, the later one counts. */
  all(catalog: CatalogView): readonly Secret[] {
    const lasting = catalog.all('secret').map((definition) => this.open(definition));
    const all = [this.ambient, ...lasting, ...this.temporary.values(), this.own];
    return all.filter((secret) => 'scopes' in secret);
  }

  /** The same object for as long as the secret is not replaced. */
  named(name: string, catalog: CatalogView): Secret | Login | undefined {
    const lasting = catalog.all('secret').find((each) => each.name === name);
    return this.temporary.get(name) ?? (lasting && this.open(lasting));
  }

  create(statement: CreateSecret, transaction: Transaction): void {
    const secret = this.define(statement);
    const { text: name, offset } = statement.name;
    if (this.names(transaction).includes(name) && statement.ifExists !== 'replace') {
      if (statement.ifExists === 'keep') return;
      const hint = 'Use CREATE OR REPLACE SECRET.';
      throw new ShoalError('duplicateObject', `secret "${name}" already exists`, { offset, hint });
    }
    this.drop({ name: statement.name, ifExists: true }, transaction);
    if (statement.temporary) {
      this.temporary.set(name, secret);
      return;
    }
    const options: Options = statement.options.map((option) => [option.name.text, option.values]);
    const sealed = this.seal.close(JSON.stringify(options));
    const use = 'scopes' in secret ? { scopes: secret.scopes } : { type: secret.type, scopes: [] };
    transaction.put({ kind: 'secret', id: randomUUID(), name, ...use, sealed });
  }

  drop(statement: { name: Name; ifExists: boolean }, transaction: Transaction): void {
    const { text, offset } = statement.name;
    const lasting = transaction.catalog.all('secret').find(({ name }) => name === text);
    if (lasting) transaction.drop(lasting.id);
    if (this.temporary.delete(text) || lasting || statement.ifExists) return;
    const hint = didYouMean(text, this.names(transaction));
    throw new ShoalError('undefinedObject', `secret "${text}" does not exist`, { offset, hint });
  }

  private names({ catalog }: Transaction): string[] {
    return [...catalog.all('secret').map(({ name }) => name), ...this.temporary.keys()];
  }

  private define(statement: NamedOptions): Secret | Login {
    return defineLogin(statement) ?? defineSecret(statement, this.ambient);
  }

  private open(definition: SecretDefinition): Secret | Login {
    const secret = this.opened.get(definition) ?? this.unseal(definition);
    this.opened.set(definition, secret);
    return secret;
  }

  private unseal({ name, scopes, sealed }: SecretDefinition): Secret | Login {
    const text = this.seal.open(sealed);
    if (text === undefined) return { label: `secret "${name}"`, scopes, isUnreadable: true };
    const given: Options = JSON.parse(text);
    const options = given.map(([option, values]) => ({
      name: { text: option, offset: 0 },
      values,
      quoted: true,
    }));
    return this.define({ name: { text: name, offset: 0 }, options });
  }
}
