"""unittest has no report of its own, so this listens to the result of its text runner."""
import os
import re
import sys
import traceback


def explain(error):
    kind, value, trace = error
    frames = [frame for frame in traceback.extract_tb(trace) if "/unittest/" not in frame.filename]
    places = ["    at %s:%s: %s" % (frame.filename, frame.lineno, frame.line) for frame in reversed(frames)]
    return "".join(traceback.format_exception_only(kind, value)) + "\n".join(places)


def is_unloaded(test):
    return type(test).__module__ == "unittest.loader"


def identify(test):
    doctest = getattr(test, "_dt_test", None)
    if doctest:
        return {"file": doctest.filename and os.path.abspath(doctest.filename), "names": [doctest.name]}
    module = type(test).__module__
    file = getattr(sys.modules.get(module), "__file__", None)
    name = test.id()[len(module) + 1 :] if test.id().startswith(module + ".") else test.id()
    return {"file": file and os.path.abspath(file), "names": name.split(".", 1)}


def narrow(suite, only):
    for test in suite._tests:
        if hasattr(test, "_tests"):
            narrow(test, only)
    suite._tests = [t for t in suite._tests if hasattr(t, "_tests") or is_unloaded(t) or identify(t)["file"] in only]


def listen(result, emit):
    running = {}

    def start(test):
        if not is_unloaded(test):
            running.update(identify(test), status="started")
            emit(**running)

    def stop(test):
        if running and running["status"] != "started":
            emit(**running)
        running.clear()

    def mark(status):
        def marked(test, *details):
            if running and running["status"] != "failed":
                running["status"] = status
            elif not running and status == "skipped" and hasattr(test, "_testMethodName") and not is_unloaded(test):
                # Python 3.12.1 does not start a test that it skips.
                emit(status=status, **identify(test))

        return marked

    def fail(test, error):
        if running:
            running.update(status="failed", failure=running.get("failure") or explain(error))
        elif is_unloaded(test):
            text = str(error[1]).strip()
            last = re.split(r"\n(?=\S)", text)[-1]
            emit(status="unloaded", module=test._testMethodName, failure=last + "\n" + text)
        else:
            emit(status="unloaded", failure="%s: %s" % (test, explain(error)))

    def fail_part(test, part, error):
        if error and "failure" not in running:
            fail(test, error)
            running["failure"] = running.get("failure", "") + "\nin " + str(part)

    def before(name, listener):
        method = getattr(result, name)

        def both(*arguments):
            listener(*arguments)
            return method(*arguments)

        setattr(result, name, both)

    before("startTest", start)
    before("stopTest", stop)
    before("addSuccess", mark("passed"))
    before("addSkip", mark("skipped"))
    before("addExpectedFailure", mark("skipped"))
    before("addUnexpectedSuccess", mark("failed"))
    before("addError", fail)
    before("addFailure", fail)
    before("addSubTest", fail_part)
    return result


def install(module, shared):
    Runner, Program = module.runner.TextTestRunner, module.TestProgram
    run, create_tests = Runner.run, Program.createTests

    def recorded_run(self, suite):
        if not shared.claim():
            return run(self, suite)
        if shared.ONLY and hasattr(suite, "_tests"):
            narrow(suite, shared.ONLY)
            if not suite.countTestCases():
                # Since Python 3.12 it is an error to run no test.
                module._NO_TESTS_EXITCODE = 0
        make_result = self._makeResult
        self._makeResult = lambda: listen(make_result(), shared.emit)
        self.failfast = False
        return run(self, suite)

    def recorded_create_tests(self, *arguments, **options):
        try:
            return create_tests(self, *arguments, **options)
        except Exception as error:
            if shared.claim():
                shared.emit(status="unloaded", file=getattr(error, "filename", None), failure=explain(sys.exc_info()))
            raise

    Runner.run, Program.createTests = recorded_run, recorded_create_tests
