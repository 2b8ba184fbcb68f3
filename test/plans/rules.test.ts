import { describe, expect, test, vi } from 'vitest';
import { optimize, RULE_NAMES } from '../../leader/optimize/optimize.ts';
import { printPlan } from '../../leader/plan/print-plan.ts';
import { bindOver } from './bind-over.ts';
import { CASES } from './cases.ts';
import { shopTable } from './shop.ts';

vi.stubEnv('SHOAL_CHECK_PLANS', '1');

/** The bound plan, then the plan after each rule that changed it. */
function stepsOf(sql, disabledRules = new Set()) {
  const { query, ids } = bindOver(sql, shopTable);
  const steps = [{ rule: 'bind', text: printPlan(query.plan) }];
  const onRule = (rule, plan) => {
    const text = printPlan(plan);
    if (text !== steps.at(-1).text) steps.push({ rule, text });
  };
  optimize(query, ids, { disabledRules, onRule, rangeJoinBins: 100 });
  return steps;
}

const rulesFired = (sql, disabledRules) => stepsOf(sql, disabledRules).map(({ rule }) => rule);

function storyOf([reason, sql]) {
  const steps = stepsOf(sql).map(({ rule, text }) => `${rule}:\n${text.replace(/^/gm, '  ')}\n`);
  return `# ${reason}\n${sql.replace(/\s+/g, ' ')}\n\n${steps.join('')}`;
}

test('every rule has cases', () => {
  expect(Object.keys(CASES)).toEqual(expect.arrayContaining([...RULE_NAMES]));
});

describe.each(Object.entries(CASES))('%s', (rule, { fires, holds }) => {
  test.each(Object.entries(fires))('fires: %s', (_, sql) => {
    expect(rulesFired(sql)).toContain(rule);
    expect(rulesFired(sql, new Set([rule])).includes(rule)).toBe(!RULE_NAMES.includes(rule));
  });

  test.each(Object.entries(holds))('holds: %s', (_, sql) => {
    expect(rulesFired(sql)).not.toContain(rule);
  });

  test('gives the recorded plans', async () => {
    const stories = Object.entries(fires).map(storyOf);
    await expect(stories.join('\n')).toMatchFileSnapshot(`recorded/${rule}.txt`);
  });
});
