"""A pytest plugin. It is registered from inside, as `-p` would fail wherever PYTHONPATH is replaced."""
import os

NO_TESTS = 5


def explain(report):
    crash = getattr(report.longrepr, "reprcrash", None)
    if not crash:
        return str(report.longrepr)
    return "%s\n    at %s:%s" % (crash.message, crash.path, crash.lineno)


class Plugin:
    def __init__(self, shared):
        self.emit, self.only, self.tests = shared.emit, shared.ONLY, {}

    def identify(self, nodeid):
        file, _, rest = nodeid.partition("::")
        name, bracket, parameters = rest.partition("[")
        names = name.split("::")
        names[-1] += bracket + parameters
        return {"file": os.path.join(self.root, file), "names": names if rest else [file]}

    def pytest_sessionstart(self, session):
        config = session.config
        self.root = str(getattr(config, "rootpath", None) or config.rootdir)
        config.option.maxfail = 0
        config.option.continue_on_collection_errors = True
        coverage = config.pluginmanager.getplugin("_cov")
        if self.only and coverage:
            coverage.options.cov_fail_under = 0

    def pytest_collection_modifyitems(self, items):
        if self.only:
            items[:] = [item for item in items if self.identify(item.nodeid)["file"] in self.only]

    def pytest_collectreport(self, report):
        if report.failed:
            lines = str(report.longrepr).splitlines()
            errors = [line[1:].strip() for line in lines if line.startswith("E ")]
            self.emit(file=self.identify(report.nodeid)["file"], status="unloaded", failure="\n".join(errors or lines))

    def pytest_runtest_logstart(self, nodeid):
        self.emit(status="started", **self.identify(nodeid))

    def pytest_runtest_logreport(self, report):
        test = self.tests.setdefault(report.nodeid, {})
        if report.failed and "failure" not in test:
            test.update(status="failed", failure=explain(report))
        elif "failure" not in test and report.when != "teardown":
            if report.skipped or hasattr(report, "wasxfail"):
                test["status"] = "skipped"
            elif report.when == "call" and report.passed:
                test["status"] = "passed"
        if report.when == "teardown" or (report.failed and report.when not in ("setup", "call")):
            if self.tests.pop(report.nodeid):
                self.emit(**test, **self.identify(report.nodeid))

    def pytest_sessionfinish(self, session, exitstatus):
        if self.only and exitstatus == NO_TESTS:
            session.exitstatus = 0


def narrower(only, version):
    """Keeps other files from being imported at all. pytest 7 renamed the hook's argument."""

    def ignores(path):
        return True if os.path.isfile(path) and path not in only and not path.endswith("__init__.py") else None

    class Old:
        def pytest_ignore_collect(self, path):
            return ignores(str(path))

    class New:
        def pytest_ignore_collect(self, collection_path):
            return ignores(str(collection_path))

    return Old() if int(version.split(".")[0]) < 7 else New()


def install(module, shared):
    get_config = module.get_config

    def with_plugin(*arguments, **options):
        config = get_config(*arguments, **options)
        if shared.claim():
            from _pytest import __version__

            config.pluginmanager.register(Plugin(shared))
            if shared.ONLY:
                config.pluginmanager.register(narrower(shared.ONLY, __version__))
        return config

    module.get_config = with_plugin
