const MAX_ID = 2 ** 31 - 1;
let last = 0;

/** Sessions and statements share one sequence, so that CANCEL can take the id of either. */
export function nextId(): number {
  last = (last % MAX_ID) + 1;
  return last;
}
