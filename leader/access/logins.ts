import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { ADMIN, type RoleDefinition, type RoleId } from '../catalog/access-objects.ts';
import type { CatalogLog } from '../catalog/catalog-log.ts';
import { viewOf } from '../catalog/catalog-view.ts';
import { Turns } from '../catalog/turns.ts';
import { THE_DATABASE } from './permissions.ts';
import { Rights } from './rights.ts';
import { BUILT_IN_ADMIN, Roles } from './roles.ts';
import {
  challenge,
  decoyVerifier,
  deriveVerifier,
  fitsPassword,
  parseVerifier,
  type Verifier,
} from './scram.ts';

/** So that strangers cannot make the leader ask a store for the log without end. */
const CATALOG_AGE_MS = 1000;

/** Who a client proved to be. What it may do is looked up for each statement. */
export interface Login {
  readonly role: RoleId;
  readonly user: string;
  readonly isAdministrator: boolean;
  readonly connectionLimit?: number;
}

export const ADMIN_LOGIN = loginOf(BUILT_IN_ADMIN);

/** One try at logging in. Each way throws 28P01 or 28000, and tells no stranger who exists. */
interface LoginAttempt {
  readonly asksPassword: boolean;
  withoutPassword(): Login;
  withPassword(password: string): Promise<Login>;
  /** Takes and gives the texts of SCRAM-SHA-256's messages. */
  withScram(clientFirst: string): {
    readonly serverFirst: string;
    finish(clientFinal: string): { readonly serverFinal: string; readonly login: Login };
  };
}

export class Logins {
  /** One password is hashed at a time, which leaves the thread pool to files. */
  private readonly hashing = new Turns();

  private constructor(
    private readonly log: CatalogLog,
    private readonly seed: string,
    /** From the environment. It counts instead of one in the catalog. */
    private readonly adminVerifier?: Verifier,
  ) {}

  static async open(log: CatalogLog, seed: string, adminPassword?: string): Promise<Logins> {
    if (adminPassword === undefined) return new Logins(log, seed);
    const { salt } = decoyVerifier(seed, BUILT_IN_ADMIN.name);
    return new Logins(log, seed, await deriveVerifier(adminPassword, salt));
  }

  /** Whether the administrator has no password, which only a leader on loopback allows. */
  get isOpen(): boolean {
    return !this.verifierOf(new Roles(viewOf(this.log.known)).get(ADMIN));
  }

  get hasGivenPassword(): boolean {
    return this.adminVerifier !== undefined;
  }

  /** For a client that names nobody. */
  anonymous(): Login {
    if (this.isOpen) return ADMIN_LOGIN;
    throw new ShoalError('invalidAuthorization', 'this server needs a user name and a password');
  }

  /** For HTTP's Basic scheme, whose credentials are `user:password` in Base64. */
  async withBasic(credentials: string | undefined): Promise<Login> {
    if (credentials === undefined) return this.anonymous();
    const [user, ...password] = Buffer.from(credentials, 'base64').toString().split(':');
    return (await this.attempt(user)).withPassword(password.join(':'));
  }

  async attempt(user: string): Promise<LoginAttempt> {
    await this.log.refresh(CATALOG_AGE_MS);
    const catalog = viewOf(this.log.known);
    const roles = new Roles(catalog);
    const { isOpen } = this;
    const role = roles.find(user) ?? (isOpen ? roles.get(ADMIN) : undefined);
    const own = this.verifierOf(role);
    const asksPassword = !isOpen || own !== undefined;
    const verifier = own ?? decoyVerifier(this.seed, user);

    const admit = (isProved: boolean): Login => {
      const hasExpired = asksPassword && (role?.validUntilMs ?? Infinity) < Date.now();
      if (!role || !isProved || hasExpired) {
        throw new ShoalError(
          'invalidPassword',
          `password authentication failed for user "${user}"`,
        );
      }
      if (!role.canLogin) {
        throw new ShoalError('invalidAuthorization', `role "${user}" is not permitted to log in`);
      }
      new Rights(catalog, role.id).check('connect', THE_DATABASE);
      return loginOf(role);
    };
    return {
      asksPassword,
      withoutPassword: () => admit(!asksPassword),
      withPassword: async (password) =>
        admit(!asksPassword || (await this.hashing.take(() => fitsPassword(verifier, password)))),
      withScram(clientFirst) {
        const { serverFirst, verify } = challenge(verifier, clientFirst);
        const finish = (clientFinal: string) => {
          const serverFinal = verify(clientFinal) ?? '';
          return { serverFinal, login: admit(serverFinal !== '') };
        };
        return { serverFirst, finish };
      },
    };
  }

  private verifierOf(role: RoleDefinition | undefined): Verifier | undefined {
    if (role?.id === ADMIN && this.adminVerifier) return this.adminVerifier;
    return role?.verifier === undefined ? undefined : parseVerifier(role.verifier);
  }
}

function loginOf({ id, name, isAdministrator, connectionLimit }: RoleDefinition): Login {
  return {
    role: id,
    user: name,
    isAdministrator,
    connectionLimit: isAdministrator ? undefined : connectionLimit,
  };
}
