// node --allow-natives-syntax cases.js CASE, in a folder that has addon.node.
const fs = require('fs');
const { Worker, isMainThread } = require('worker_threads');
const vm = require('vm');
const addon = require(`${process.cwd()}/addon.node`);
const fault = Number(process.env.HOW ?? 1);

// Prints node's own account of the stack, without builtins and without the callers that await.
globalThis.trace = function trace() {
  Error.stackTraceLimit = Infinity;
  Error.prepareStackTrace = (error, sites) => sites;
  const sites = new Error().stack.slice(1).filter((site) => site.getFileName() && !site.isAsync());
  for (const site of sites) {
    const file = decodeURI(site.getFileName().replace('file://', ''));
    fs.writeSync(1, `${site.getFunctionName() || '<anonymous>'} ${file}:${site.getLineNumber()}\n`);
  }
};

function inner(how) {
  addon.fail(0);
  return addon.fail(how) + 1;
}

class Store {
  constructor(how) {
    this.value = inner(how);
  }

  static load(how) {
    return new Store(how).value + 1;
  }
}

const outer = (how) => Store.load(how) + 1;

// The same calls, in whichever tier `compile` has put them.
function inTier(compile) {
  const all = [inner, Store, Store.load, outer];
  for (const f of all) %PrepareFunctionForOptimization(f);
  outer(0);
  outer(0);
  compile(all);
  outer(0);
  outer(fault);
}

function optimise(f, ...rest) {
  %PrepareFunctionForOptimization(f);
  f(...rest);
  f(...rest);
  %OptimizeFunctionOnNextCall(f);
  f(...rest);
}

const locals = (count) => Array.from({ length: count }, (_, i) => `v${i}`);
const evaluate = (text, filename) => vm.runInThisContext(text, { filename })(inner, fault);

const cases = {
  interpreted: () => inTier(() => {}),
  baseline: () => inTier((all) => all.forEach((f) => %CompileBaseline(f))),
  maglev: () => inTier(() => %OptimizeMaglevOnNextCall(outer)),
  optimised: () => inTier(() => %OptimizeFunctionOnNextCall(outer)),
  // A call among the arguments of another, on a line of its own.
  nested() {
    const { push } = Array.prototype;
    function collect(list, how) {
      for (let i = 0; i < 1; i++) {
        push.call(
          list,
          inner(how),
        );
      }
    }
    %NeverOptimizeFunction(inner);
    %PrepareFunctionForOptimization(collect);
    collect([], 0);
    %OptimizeMaglevOnNextCall(collect);
    collect([], fault);
  },
  loop() {
    for (let i = 0; ; i++) {
      outer(0);
      outer(i === 300000 ? fault : 0);
    }
  },
  deoptimised() {
    function giveUp(how) {
      if (how) %DeoptimizeFunction(caller);
      inner(how);
    }
    const between = (how) => giveUp(how);
    function caller(how) {
      between(how);
      between(0);
    }
    %NeverOptimizeFunction(giveUp);
    %PrepareFunctionForOptimization(between);
    optimise(caller, 0);
    caller(fault);
  },
  callbacks() {
    addon.call(function first() {
      [1].forEach(() => addon.call(outer.bind(null, fault)));
    });
  },
  async awaiting() {
    function* steps() {
      yield 1;
      yield inner(fault);
    }
    await new Promise(setImmediate);
    for (const step of steps()) await step;
  },
  timer: () => setTimeout(() => outer(fault)),
  worker: () => (isMainThread ? new Worker(__filename, { argv: ['worker'] }) : outer(fault)),
  module: () => import(`${process.cwd()}/a%20module.mjs`).then(({ run }) => run(inner, fault)),
  // Two-byte text, each kind of line break, and scopes that keep their names in either way.
  texts() {
    const body = (names) => `let ${names};\r\n(() => [${names}]);\u2028\r// \u010a\nreturn f(how);`;
    evaluate(`\n(f, how) => (function größe𝔸() {\n${body(locals(3))} })()`.replace(
      'f(how)', `(function many() {\n${body(locals(300))} })()`), '/wide.js');
  },
  // Baseline code for bytecode with wide operands.
  wide() {
    const sums = locals(300).map((name) => `let ${name} = how + 70000;\n`).join('');
    evaluate(`(f, how) => { function wide(how) {\n${sums}f(how);\nreturn v0; }
      wide(0); %CompileBaseline(wide); wide(how); }`, '/operands.js');
  },
  sqlite() {
    const database = new (require('better-sqlite3'))(':memory:');
    database.function('f', outer);
    database.transaction(() => database.prepare('select f(?)').get(fault))();
  },

  // These are not compared with a trace.
  deep() {
    const down = (depth) => (depth ? down(depth - 1) : inner(fault)) + 1;
    down(1000);
  },
  other: () => (function other() { addon.fail(fault); })(),
  anonymous: () => [fault].forEach((how) => addon.fail(how)),
  another_anonymous: () => [fault].forEach((how) => void addon.fail(how)),
  in_script() {
    const bytes = new Uint8Array(addon.guarded());
    function peek(at) {
      const half = at >> 1;
      return bytes[half];
    }
    const read = (at) => peek(at) + 1;
    %PrepareFunctionForOptimization(peek);
    optimise(read, 0);
    read(bytes.length);
  },
  busy() {
    function spin() {
      for (;;);
    }
    fs.writeSync(1, 'ready\n');
    spin();
  },
};

cases[process.argv[2]]();
