const DRAFT = 'shoal.draft';

/** Fires `add`, with SQL that another page offers to the editor. */
export const offers = new EventTarget();

export function savedDraft(): string {
  return sessionStorage.getItem(DRAFT) ?? '';
}

export function saveDraft(text: string): void {
  try {
    sessionStorage.setItem(DRAFT, text);
  } catch {
    // It is past the browser's quota, and an older draft must not come back in its place.
    forgetDraft();
  }
}

export function forgetDraft(): void {
  sessionStorage.removeItem(DRAFT);
}

/** Adds it after what is there, selected, and leaves it to the user to run. */
export function openInEditor(sql: string): void {
  offers.dispatchEvent(new CustomEvent('add', { detail: sql }));
  location.hash = '#/editor';
}
