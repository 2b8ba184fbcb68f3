/**
 * Plans never change, so what is worked out from one can be kept for as long as it lives. `keyOf`
 * must tell all that the result depends on in the other argument. Only the last result is kept.
 */
export function remembered<Subject extends object, Result>(
  compute: (subject: Subject) => Result,
): (subject: Subject) => Result;
export function remembered<Subject extends object, Other, Result>(
  compute: (subject: Subject, other: Other) => Result,
  keyOf: (other: Other) => string,
): (subject: Subject, other: Other) => Result;
export function remembered<Subject extends object, Other, Result>(
  compute: (subject: Subject, other: Other) => Result,
  keyOf?: (other: Other) => string,
): (subject: Subject, other: Other) => Result {
  const results = new WeakMap<Subject, { readonly key?: string; readonly result: Result }>();
  return (subject, other) => {
    const key = keyOf?.(other);
    const known = results.get(subject);
    if (known && known.key === key) return known.result;
    const result = compute(subject, other);
    results.set(subject, { key, result });
    return result;
  };
}
