<?php
// Prepended to every PHP script of a recorded command. Asks PHPUnit for its JUnit report.
(function () {
    $arguments = $_SERVER['argv'] ?? [''];
    if (!getenv('FEEDBACK_RECORDING') || !preg_match('/^phpunit(-[\d.]+)?(\.phar)?$/', basename($arguments[0]))) {
        return;
    }
    // Whatever the tests start is left alone.
    putenv('FEEDBACK_RECORDING');
    unset($_SERVER['FEEDBACK_RECORDING'], $_ENV['FEEDBACK_RECORDING']);
    $report = sprintf('%s/../reports/%d-%d', __DIR__, microtime(true) * 1000, getmypid());

    $theirs = preg_match('/\0--log-junit[\0=]([^\0]+)/', implode("\0", $arguments), $found) ? $found[1] : null;
    $arguments = array_values(preg_grep('/^--stop-on-(failure|error|defect)$/', $arguments, PREG_GREP_INVERT));
    if ($theirs === null) {
        array_splice($arguments, 1, 0, ['--log-junit', "$report.junit"]);
    } elseif (is_file($theirs)) {
        unlink($theirs);
    }
    $classes = getenv('FEEDBACK_CLASSES');
    if ($classes && !preg_grep('/^--filter/', $arguments)) {
        array_splice($arguments, 1, 0, ['--filter', '/\b(' . strtr($classes, ' ', '|') . ')::/']);
    }
    $_SERVER['argv'] = $GLOBALS['argv'] = $arguments;
    $_SERVER['argc'] = $GLOBALS['argc'] = count($arguments);

    register_shutdown_function(function () use ($report, $theirs) {
        if ($theirs !== null && is_file($theirs)) {
            copy($theirs, "$report.junit");
        }
        $error = error_get_last();
        if ($error && $error['type'] & (E_ERROR | E_PARSE | E_COMPILE_ERROR)) {
            // PHPUnit throws the error again from a file of its own.
            [$message] = explode("\nStack trace:", $error['message']);
            $file = preg_match('/ in (\/.+):\d+$/', $message, $place) ? $place[1] : $error['file'];
            $event = ['status' => 'unloaded', 'file' => $file, 'failure' => $message];
            file_put_contents("$report.events", json_encode($event) . "\n");
        }
    });
})();
