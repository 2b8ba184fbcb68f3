/** Gives the items of several sources as they arrive. Each source runs one item ahead at most. */
export async function* interleave<T>(sources: readonly AsyncIterator<T>[]): AsyncGenerator<T> {
  const arrived: { source: AsyncIterator<T>; step: Promise<IteratorResult<T>> }[] = [];
  let wake = () => {};
  const pull = (source: AsyncIterator<T>) => {
    const step = source.next();
    const arrive = () => {
      arrived.push({ source, step });
      wake();
    };
    step.then(arrive, arrive);
  };

  sources.forEach(pull);
  for (let open = sources.length; open > 0; ) {
    const next = arrived.shift();
    if (!next) {
      await new Promise<void>((resolve) => {
        wake = resolve;
      });
      continue;
    }
    const { done, value } = await next.step;
    if (done) open--;
    else {
      pull(next.source);
      yield value;
    }
  }
}
