import { expect, test } from 'vitest';
import { Lexer } from '../../../leader/sql/lexer.ts';
import { splitStatements } from '../../../leader/sql/split.ts';

function tokens(sql) {
  const lexer = new Lexer(sql);
  const found = [];
  for (let token = lexer.next(); token.kind !== 'end'; token = lexer.next()) {
    found.push(`${token.kind} ${token.text}`);
  }
  return found;
}

test.each([
  ['SeLeCt Größe', ['word select', 'word größe']],
  ['"A""b" \'it\'\'s\'', ['quoted A"b', "string it's"]],
  ["'a\\n'", ['string a\\n']],
  ["E'a\\n\\'''\\x41\\101\\u00e9\\xC3\\xA9\\q'", ["string a\n''AAééq"]],
  ["e'\\ud83d\\ude00\\U0001F600'", ['string 😀😀']],
  ["$$it's$$ $a$ $$ $a$", ["string it's", 'string  $$ ']],
  ['1 .5 1. 1e-3 1_000', ['number 1', 'number .5', 'number 1.', 'number 1e-3', 'number 1000']],
  ['a/* x /* y */ z */b--c\r\nd', ['word a', 'word b', 'word d']],
  ['a<=-$1::b', ['word a', 'symbol <=', 'symbol -', 'parameter $1', 'symbol ::', 'word b']],
  ['\uFEFFa\u00a0b', ['word a', 'word b']],
])('reads %j', (sql, expected) => {
  expect(tokens(sql)).toEqual(expected);
});

test.each([
  ["a 'b", 'unterminated quoted string'],
  ["E'b\\'", 'unterminated quoted string'],
  ['"b', 'unterminated quoted identifier'],
  ['""', 'cannot be empty'],
  ['/* /* */', 'unterminated /* comment'],
  ['$$a', 'unterminated dollar-quoted string'],
  ['12abc', 'a number runs into a name'],
  ["E'\\xff'", 'invalid UTF-8'],
  ["E'\\ud83d'", 'surrogate'],
  ["E'\\u12'", 'invalid Unicode escape'],
])('refuses %j', (sql, message) => {
  expect(() => tokens(sql)).toThrow(message);
});

test('a script is cut only at semicolons that are tokens', () => {
  const script = `select ';' /* ; */; ; select ";" -- ;\n, E'\\';'; -- the end`;
  expect(splitStatements(script).map((sql) => sql.trim())).toEqual([
    `select ';' /* ; */`,
    `select ";" -- ;\n, E'\\';'`,
  ]);
});

test('each statement of a script keeps its line and column', () => {
  expect(splitStatements('\uFEFFa;\r\nb; c;\r\n\r\n d')).toEqual([
    'a',
    '  \r\nb',
    '\n   c',
    '\n     \r\n\r\n d',
  ]);
});

test('the statements before an unterminated string survive it', () => {
  expect(splitStatements("a; 'b; c").map((sql) => sql.trim())).toEqual(['a', "'b; c"]);
});
