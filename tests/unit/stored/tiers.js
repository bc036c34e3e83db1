// node-*.data are recordings of `node --allow-natives-syntax tiers.js`, with tests/runtimes/node's add-on.
// That of node 26 also has --optimize-on-next-call-optimizes-to-maglev.
const addon = require('./addon.node');

function inlined(how) {
  return addon.fail(how) + 1;
}

function optimised(how) {
  return inlined(how) + 1;
}

function baseline(how) {
  optimised(0);
  return optimised(how) + 1;
}

%PrepareFunctionForOptimization(inlined);
%PrepareFunctionForOptimization(optimised);
baseline(0);
%OptimizeFunctionOnNextCall(optimised);
%CompileBaseline(baseline);
addon.call(() => [1].forEach(baseline));
