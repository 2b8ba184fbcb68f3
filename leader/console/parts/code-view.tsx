import { javascript } from '@codemirror/lang-javascript';
import { PostgreSQL } from '@codemirror/lang-sql';
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language';
import { highlightSelectionMatches, searchKeymap } from '@codemirror/search';
import { EditorState } from '@codemirror/state';
import { EditorView, keymap, lineNumbers } from '@codemirror/view';
import { tags } from '@lezer/highlight';
import { useEffect, useRef } from 'react';

const COLOURS = HighlightStyle.define([
  { tag: tags.keyword, color: 'var(--keyword)' },
  { tag: [tags.string, tags.regexp], color: 'var(--string)' },
  { tag: [tags.number, tags.bool, tags.null], color: 'var(--number)' },
  {
    tag: [tags.typeName, tags.function(tags.definition(tags.variableName))],
    color: 'var(--accent)',
  },
  { tag: tags.comment, color: 'var(--muted)', fontStyle: 'italic' },
]);

/** What the editor shares with the views that only show code. */
export function basics(label: string) {
  return [
    EditorView.cspNonce.of(document.querySelector<HTMLElement>('[nonce]')?.nonce ?? ''),
    EditorView.contentAttributes.of({ 'aria-label': label, tabindex: '0' }),
    syntaxHighlighting(COLOURS),
    lineNumbers(),
    highlightSelectionMatches(),
    keymap.of(searchKeymap),
  ];
}

const LANGUAGES = { SQL: PostgreSQL, JavaScript: javascript() };

export function CodeView({ text, language }: { text: string; language: keyof typeof LANGUAGES }) {
  const parent = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const extensions = [
      basics(language),
      LANGUAGES[language],
      EditorState.readOnly.of(true),
      EditorView.lineWrapping,
    ];
    const view = new EditorView({ doc: text, extensions, parent: parent.current ?? undefined });
    return () => view.destroy();
  }, [text, language]);
  return <div className="code" ref={parent} />;
}
