/** The queries whose recorded result Shoal does not give, and how its answer begins instead. */
export const EXCEPTIONS = new Map([
  // Division by zero is an error, even of constants in a WHEN. PostgreSQL 15 fails alike.
  ['random-expr:77843', '22012'],
]);
