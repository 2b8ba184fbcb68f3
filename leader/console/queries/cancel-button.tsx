import { useState } from 'react';
import { failureOf, tell } from '../api.ts';

export function CancelButton({ id }: { id: number }) {
  const [refusal, setRefusal] = useState<string>();
  const cancel = () =>
    tell('cancel', { id }).catch((error) => setRefusal(failureOf(error).message));
  if (refusal) return <span role="alert">{refusal}</span>;
  return (
    <button type="button" aria-label={`Cancel query ${id}`} onClick={cancel}>
      Cancel
    </button>
  );
}
