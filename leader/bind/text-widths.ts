import type { ColumnDefinition } from '../catalog/objects.ts';
import type { ColumnId, Expr } from '../plan/expr.ts';

export type TextWidth = Pick<ColumnDefinition, 'length' | 'padded'>;

/** Which columns hold a table's CHAR(n) or VARCHAR(n) unchanged. Their types do not say. */
export class TextWidths {
  private readonly widths = new Map<ColumnId, TextWidth>();

  declare(id: ColumnId, { length, padded }: TextWidth): void {
    this.widths.set(id, { length, padded });
  }

  of(id: ColumnId): TextWidth {
    return this.widths.get(id) ?? {};
  }

  /** A CHAR is stored without trailing spaces, so a literal that it is compared with loses its own. */
  beside(value: Expr, other: Expr): Expr {
    if (value.kind !== 'literal' || typeof value.value !== 'string') return value;
    if (other.kind !== 'column' || !this.of(other.id).padded) return value;
    return { ...value, value: value.value.replace(/(?<! ) +$/, '') };
  }
}
