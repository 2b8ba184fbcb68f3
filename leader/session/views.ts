import { ShoalError } from '../../shared/errors/shoal-error.ts';
import { didYouMean } from '../../shared/errors/suggest.ts';
import { findView, viewName } from '../bind/bind-named-table.ts';
import type { View } from '../bind/catalog.ts';
import type { CreateView, Name } from '../sql/ast.ts';

/** The warehouse's views. The list is replaced, never changed, so a statement sees one state. */
export class Views {
  private current: readonly View[] = [];

  all(): readonly View[] {
    return this.current;
  }

  /** The list as it would be with this view, or undefined if an existing one is to be kept. */
  with(view: View, ifExists: CreateView['ifExists']): readonly View[] | undefined {
    const { text, offset } = view.name;
    const others = this.current.filter((other) => viewName(other) !== text);
    if (others.length === this.current.length || ifExists === 'replace') return [...others, view];
    if (ifExists === 'keep') return undefined;
    const hint = 'Use CREATE OR REPLACE VIEW.';
    throw new ShoalError('duplicateTable', `view "${text}" already exists`, { offset, hint });
  }

  create(view: View, ifExists: CreateView['ifExists']): void {
    this.current = this.with(view, ifExists) ?? this.current;
  }

  /** Drops all of them, or none. */
  drop(names: readonly Name[], ifExists: boolean): void {
    const dropped = names.map((name) => {
      const view = findView(this.current, name);
      if (view || ifExists) return view;
      const hint = didYouMean(name.text, this.current.map(viewName));
      const message = `view "${name.text}" does not exist`;
      throw new ShoalError('undefinedTable', message, { offset: name.offset, hint });
    });
    this.current = this.current.filter((view) => !dropped.includes(view));
  }
}
