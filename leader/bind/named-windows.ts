import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import type { NamedWindow, WindowSpec } from '../sql/ast.ts';

/** A WINDOW clause. Each window may extend one before it. */
export class NamedWindows {
  private readonly specs = new Map<string, WindowSpec>();

  constructor(definitions: readonly NamedWindow[]) {
    for (const { name, spec } of definitions) {
      const { text, offset } = name;
      if (this.specs.has(text.toLowerCase())) {
        throw new ShoalError('windowingError', `window "${text}" is defined twice`, { offset });
      }
      this.specs.set(text.toLowerCase(), this.resolve(spec));
    }
  }

  /** Fills in what the window takes from its base. It may add an order, and then a frame. */
  resolve(spec: WindowSpec): WindowSpec {
    if (!spec.base) return spec;
    const { text, offset } = spec.base;
    const base = this.specs.get(text.toLowerCase());
    if (!base) {
      const hint = didYouMean(text, [...this.specs.keys()]);
      throw new ShoalError('undefinedObject', `window "${text}" does not exist`, { offset, hint });
    }
    const ordered = spec.orderBy.length > 0;
    const overridden =
      (spec.partitionBy.length > 0 && 'PARTITION BY') ||
      (ordered && base.orderBy.length > 0 && 'ORDER BY') ||
      ((ordered || spec.frame) && base.frame && 'frame');
    if (overridden) {
      const message = `cannot override the ${overridden} of window "${text}"`;
      throw new ShoalError('windowingError', message, { offset });
    }
    return {
      partitionBy: base.partitionBy,
      orderBy: ordered ? spec.orderBy : base.orderBy,
      frame: spec.frame ?? base.frame,
      offset: spec.offset,
    };
  }
}
