// The least that reading can cost: fetches the requests given on standard input, 64 at a time,
// and decodes nothing. Prints the milliseconds of a second pass, when its connections are open.
import { json } from 'node:stream/consumers';
import { Pool } from 'undici';

const AT_ONCE = 64;
const { origin, requests } = await json(process.stdin);
const pool = new Pool(origin, { connections: AT_ONCE });

async function fetchAll() {
  const queue = requests.values();
  async function work() {
    for (const { url, headers } of queue) {
      const { statusCode, body } = await pool.request({ method: 'GET', path: url, headers });
      if (statusCode >= 300) throw new Error(`HTTP ${statusCode} for ${url}`);
      for await (const _ of body);
    }
  }
  const start = performance.now();
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  return performance.now() - start;
}

await fetchAll();
console.log(await fetchAll());
await pool.close();
