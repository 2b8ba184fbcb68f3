import type { ExplainMode } from './ast.ts';
import { unsupported } from './errors.ts';
import type { Parser } from './parser.ts';

const HINT =
  'EXPLAIN takes ANALYZE, VERBOSE and FORMAT JSON, or one of SEGMENTS, CODE and ESTIMATE.';
const PLAIN: ExplainMode = { kind: 'plan', format: 'text', isVerbose: false };
/** Tools send these to PostgreSQL. What they ask for is always shown, or does not exist here. */
const WITHOUT_EFFECT = ['costs', 'timing', 'summary', 'buffers', 'settings', 'wal', 'memory'];

/** What stands between EXPLAIN and its statement. */
export function parseExplainMode(parser: Parser): ExplainMode {
  if (!parser.at('(') || parser.keyword(1) === 'values' || !atOption(parser)) {
    const kind = parser.acceptOneOf('analyze', 'analyse') ? 'analyze' : 'plan';
    return { ...PLAIN, kind, isVerbose: parser.accept('verbose') };
  }
  let mode = PLAIN;
  parser.parenthesizedList(() => {
    const { offset } = parser;
    mode = withOption(mode, parser);
    if (mode.format === 'json' && mode.kind !== 'plan' && mode.kind !== 'analyze') {
      throw unsupported(`EXPLAIN (${mode.kind.toUpperCase()}) as JSON`, offset, HINT);
    }
  });
  return mode;
}

function atOption(parser: Parser): boolean {
  return parser.atName(1) || ['analyze', 'analyse', 'verbose'].includes(parser.keyword(1));
}

function withOption(mode: ExplainMode, parser: Parser): ExplainMode {
  const { offset } = parser;
  if (parser.accept('format')) return { ...mode, format: parseFormat(parser) };
  if (parser.accept('verbose')) return { ...mode, isVerbose: parseSwitch(parser) };
  if (parser.acceptOneOf(...WITHOUT_EFFECT)) {
    parseSwitch(parser);
    return mode;
  }
  const kind = parser.accept('analyse')
    ? 'analyze'
    : parser.acceptOneOf('analyze', 'segments', 'code', 'estimate');
  if (!kind) throw unsupported(`EXPLAIN option ${parser.name().text.toUpperCase()}`, offset, HINT);
  if (!parseSwitch(parser)) return mode.kind === kind ? { ...mode, kind: 'plan' } : mode;
  if (mode.kind === 'plan' || mode.kind === kind) return { ...mode, kind };
  throw unsupported(
    `EXPLAIN with both ${mode.kind.toUpperCase()} and ${kind.toUpperCase()}`,
    offset,
    HINT,
  );
}

function parseFormat(parser: Parser): ExplainMode['format'] {
  if (parser.at(',') || parser.at(')')) throw parser.unexpected('TEXT or JSON');
  const { text, offset } = parser.take();
  const format = text.toLowerCase();
  if (format === 'text' || format === 'json') return format;
  throw unsupported(
    `EXPLAIN format ${text.toUpperCase()}`,
    offset,
    'The formats are TEXT and JSON.',
  );
}

function parseSwitch(parser: Parser): boolean {
  if (parser.at(',') || parser.at(')')) return true;
  const { text } = parser.peek();
  if (!/^(?:true|on|1|false|off|0)$/i.test(text))
    throw parser.unexpected('TRUE, FALSE, "," or ")"');
  parser.take();
  return /^(?:true|on|1)$/i.test(text);
}
