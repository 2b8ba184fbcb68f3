const forbid = (name, from, to) => ({ name, severity: 'error', from, to });

// Each layer of the generator may import only from those before it.
const layers = ['fragments', 'values', 'tuples', 'structures', 'operators'];
const layerRules = layers
  .slice(0, -1)
  .map((layer, index) =>
    forbid(
      `codegen-${layer}-looks-down`,
      { path: `^leader/codegen/${layer}/` },
      { path: `^leader/codegen/(${layers.slice(index + 1).join('|')})/` },
    ),
  );

module.exports = {
  forbidden: [
    forbid('no-cycles', {}, { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } }),
    forbid('leader-apart-from-compute', { path: '^leader/' }, { path: '^compute/' }),
    forbid('compute-apart-from-leader', { path: '^compute/' }, { path: '^leader/' }),
    forbid('shared-stands-alone', { path: '^shared/' }, { path: '^(leader|compute)/' }),
    forbid('no-tests-or-oracles', {}, { path: '^test/|@duckdb' }),
    forbid(
      'planning-does-no-io',
      { path: '^leader/(sql|bind|plan|functions|optimize|distribute|specialize|codegen)/' },
      {
        path: '^(node:)?(fs|net|https?|child_process)|^shared/(storage|rpc)/|^leader/(cluster|server|session|sources|compile)/',
        dependencyTypesNot: ['type-only'],
      },
    ),
    ...layerRules,
  ],
  options: {
    doNotFollow: { path: 'node_modules|^dist/|^proto/' },
    tsPreCompilationDeps: true,
    enhancedResolveOptions: { exportsFields: ['exports'], conditionNames: ['import', 'node'] },
  },
};
