import { parse } from '../../../leader/sql/parser.ts';

/** The tree without its offsets. Parentheses leave no other trace, but for cutting a chain. */
export function shape(sql: string) {
  return JSON.parse(JSON.stringify(parse(sql).statement, normalize));
}

function normalize(key: string, node) {
  if (key === 'offset') return undefined;
  if ((node?.kind === 'and' || node?.kind === 'or') && node.args[0].kind === node.kind) {
    return normalize(key, { ...node, args: [...node.args[0].args, ...node.args.slice(1)] });
  }
  if (node?.kind === 'union' && node.arms[0].kind === 'union') {
    const [first, ...rest] = node.arms;
    const distinctArms = node.distinctArms
      ? node.distinctArms + first.arms.length - 1
      : first.distinctArms;
    return normalize(key, { ...node, arms: [...first.arms, ...rest], distinctArms });
  }
  return node;
}
