<?php
// SPDX-License-Identifier: GPL-2.0-only
// cases.php CASE: crashes in native code, and leaves PHP's own view of that stack in wanted.PID.
namespace Shop;

function note_stack() {
    $calls = debug_backtrace(DEBUG_BACKTRACE_IGNORE_ARGS);
    $lines = '';
    foreach ($calls as $i => $call) {
        if (!isset($calls[$i + 1]) && !isset($call['line']))
            break;
        $caller = $calls[$i + 1] ?? ['function' => '{main}'];
        $class = ($caller['class'] ?? 'FFI') != 'FFI' ? strtok($caller['class'], "\0") . '::' : '';
        $name = preg_replace('/^\{closure:.*/s', '{closure}', $caller['function']);
        $lines .= "$class$name:" . ($call['line'] ?? '') . "\n";
    }
    file_put_contents('wanted.' . getmypid(), $lines);
    return 0;
}

function addon() {
    return \FFI::cdef('int read_field(int); int call_back(int (*)(int));', './addon.so');
}

// Without the FFI, a signal must do.
function crash() {
    if (!extension_loaded('ffi'))
        return posix_kill(getmypid(), 11 + note_stack());
    return addon()->read_field(note_stack());
}

class Store {
    function __construct(private $then) {}

    function __get($name) {
        try {
            return ($this->then)($name);
        } finally {
            echo "not reached\n";
        }
    }

    static function größe() {
        return new class {
            function __toString() {
                return (string)array_map(fn ($item) => crash(), [1])[0];
            }
        };
    }
}

function methods() {
    return (new Store(function () {
        return 'size ' . Store::größe();
    }))->size;
}

function callback() {
    return addon()->call_back(fn ($nr) => crash());
}

function items($depth) {
    yield $depth;
    if ($depth)
        yield from items($depth - 1);
    yield crash();
}

function generators() {
    foreach (items(3) as $item)
        $last = $item;
}

function fiber() {
    (new \Fiber(fn () => methods()))->start();
}

function included() {
    file_put_contents('part.php', "<?php\n\neval('Shop\\crash();');\n");
    require_once './part.php';
}

function hot($left = 100000) {
    while ($left >= 0)
        $sum = step($left--);
}

function step($left) {
    return $left ? $left * 2 : crash() + 1;
}

function at_shutdown() {
    register_shutdown_function(fn () => crash());
}

function overflow() {
    return array_map('Shop\overflow', [1]);
}

function waits() {
    return fread(STDIN, 1 + note_stack());
}

('Shop\\' . ($argv[1] ?? $_GET['case']))();
