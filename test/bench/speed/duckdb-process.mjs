// Runs each statement that its parent sends, and answers with the time until the result was whole.
import { DuckDBInstance } from '@duckdb/node-api';

const instance = await DuckDBInstance.create(':memory:', JSON.parse(process.argv[2]));
const connection = await instance.connect();

process.on('message', async (sql) => {
  const start = performance.now();
  await connection.run(sql);
  process.send(performance.now() - start);
});
