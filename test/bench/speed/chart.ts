import { geometricMean } from '../report.ts';

const WIDTH = 880;
const HEIGHT = 300;
const MARGIN = { left: 52, right: 12, top: 40, bottom: 40 };
const [FASTER, SLOWER, INK, GRID] = ['#2a7ab0', '#d9822b', '#333', '#ddd'];

/** A bar for each query, from 1× to its ratio on a logarithmic scale. No text needs escaping. */
export function ratioChart(title: string, names: readonly string[], ratios: readonly number[]) {
  const powers = ratios.map(Math.log2);
  const lowest = Math.floor(Math.min(-1, ...powers));
  const highest = Math.ceil(Math.max(1, ...powers));
  const floor = HEIGHT - MARGIN.bottom;
  const y = (power: number) =>
    floor - ((power - lowest) / (highest - lowest)) * (floor - MARGIN.top);
  const step = (WIDTH - MARGIN.left - MARGIN.right) / names.length;
  const isCrowded = step < 28;
  const rule = (power: number, stroke: string) =>
    element('line', {
      x1: MARGIN.left,
      x2: WIDTH - MARGIN.right,
      y1: y(power),
      y2: y(power),
      stroke,
    });

  const grid = Array.from({ length: highest - lowest + 1 }, (_, at) => lowest + at).flatMap(
    (power) => [
      rule(power, power === 0 ? INK : GRID),
      element(
        'text',
        { x: MARGIN.left - 6, y: y(power) + 4, 'text-anchor': 'end' },
        `${2 ** power}×`,
      ),
    ],
  );
  const bars = powers.flatMap((power, at) => {
    const x = MARGIN.left + (at + 0.5) * step;
    const ratio = ratios[at].toFixed(2);
    const box = {
      x: x - step * 0.35,
      width: step * 0.7,
      y: y(Math.max(power, 0)),
      height: Math.abs(y(power) - y(0)),
    };
    const label = (baseline: number, text: string) =>
      element('text', { x, y: baseline, 'text-anchor': 'middle' }, text);
    return [
      element(
        'rect',
        { ...box, fill: power > 0 ? SLOWER : FASTER },
        element('title', {}, `${names[at]}: ${ratio}×`),
      ),
      ...(isCrowded ? [] : [label(y(power) + (power > 0 ? -4 : 12), ratio)]),
      ...(isCrowded && at % 5 > 0 ? [] : [label(floor + 28, names[at])]),
    ];
  });
  const heading = `${title}. Geometric mean ${geometricMean(ratios).toFixed(2)}×; lower is faster.`;
  const parts = [
    element('title', {}, heading),
    element('rect', { width: WIDTH, height: HEIGHT, fill: '#fff' }),
    element('text', { x: MARGIN.left, y: 18, 'font-size': 13 }, heading),
    ...grid,
    ...bars,
  ];
  const frame = {
    xmlns: 'http://www.w3.org/2000/svg',
    viewBox: `0 0 ${WIDTH} ${HEIGHT}`,
    role: 'img',
  };
  const text = { 'font-family': 'sans-serif', 'font-size': 11, fill: INK };
  return `${element('svg', { ...frame, ...text }, `\n${parts.join('\n')}\n`)}\n`;
}

function element(name: string, attributes: Record<string, string | number>, content = ''): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}="${typeof value === 'number' ? Number(value.toFixed(1)) : value}"`,
  );
  return `<${name}${pairs.join('')}>${content}</${name}>`;
}
