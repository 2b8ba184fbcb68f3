import {
  acceptCompletion,
  autocompletion,
  type CompletionSource,
  moveCompletionSelection,
} from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { PostgreSQL, sql } from '@codemirror/lang-sql';
import { bracketMatching } from '@codemirror/language';
import { EditorView, keymap, placeholder } from '@codemirror/view';
import { basics } from '../parts/code-view.tsx';
import { saveDraft, savedDraft } from './draft.ts';

/** The text that Run sends, and where it lies in the document. */
export interface Script {
  readonly text: string;
  readonly from: number;
}

interface Options {
  readonly names: CompletionSource;
  onRun(): void;
  onSelect(hasSelection: boolean): void;
}

export class SqlEditor {
  private readonly view: EditorView;

  constructor(parent: HTMLElement, { names, onRun, onSelect }: Options) {
    const run = () => {
      onRun();
      return true;
    };
    const keys = [
      { key: 'Mod-Enter', run },
      { key: 'Tab', run: complete },
    ];
    const extensions = [
      keymap.of([...keys, ...defaultKeymap, ...historyKeymap]),
      basics('SQL editor'),
      history(),
      bracketMatching(),
      sql({ dialect: PostgreSQL, upperCaseKeywords: true }),
      PostgreSQL.language.data.of({ autocomplete: names }),
      // Enter ends a line, whatever is on offer, unless a choice was made with the arrows.
      autocompletion({ icons: false, selectOnOpen: false }),
      placeholder("SELECT * FROM 'events/*.parquet' LIMIT 100"),
      EditorView.updateListener.of(({ docChanged, state }) => {
        if (docChanged) saveDraft(state.doc.toString());
        onSelect(!state.selection.main.empty);
      }),
    ];
    this.view = new EditorView({ doc: savedDraft(), extensions, parent });
  }

  /** The selection, or else everything. */
  get script(): Script {
    const { selection, doc } = this.view.state;
    const { from, to } = selection.main.empty ? { from: 0, to: doc.length } : selection.main;
    return { text: doc.sliceString(from, to), from };
  }

  insert(text: string): void {
    this.view.dispatch(this.view.state.replaceSelection(text));
    this.view.focus();
  }

  append(text: string): void {
    const { state } = this.view;
    const before = state.doc.toString().trimEnd();
    // A comment would swallow a semicolon on its line.
    const end = before.endsWith(';') ? '' : /--.*$/.test(before) ? '\n;' : ';';
    const gap = before === '' ? '' : `${end}\n\n`;
    const insert = state.toText(gap + text);
    this.view.dispatch({
      changes: { from: before.length, to: state.doc.length, insert },
      selection: { anchor: before.length + gap.length, head: before.length + insert.length },
      scrollIntoView: true,
    });
  }

  moveTo(offset: number): void {
    const anchor = Math.min(offset, this.view.state.doc.length);
    this.view.dispatch({ selection: { anchor }, scrollIntoView: true });
    this.view.focus();
  }

  focus(): void {
    this.view.focus();
  }

  destroy(): void {
    this.view.destroy();
  }
}

/** Takes the choice that is marked, or else the first. */
function complete(view: EditorView): boolean {
  return acceptCompletion(view) || (moveCompletionSelection(true)(view) && acceptCompletion(view));
}
