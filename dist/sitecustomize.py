"""Loaded into every Python process of a recorded command. Hooks pytest and unittest if they are imported."""
import os
import sys

HERE = os.path.dirname(os.path.abspath(__file__))
HOOKS = {"_pytest.config": "feedback_pytest", "unittest.main": "feedback_unittest"}


def load(name):
    from importlib.util import module_from_spec, spec_from_file_location

    if name not in sys.modules:
        spec = spec_from_file_location(name, os.path.join(HERE, name + ".py"))
        sys.modules[name] = module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])
    return sys.modules[name]


class Finder:
    def find_spec(self, name, path=None, target=None):
        if name not in HOOKS:
            return None
        from importlib.machinery import PathFinder

        spec = PathFinder.find_spec(name, path)
        if spec:
            run = spec.loader.exec_module

            def run_and_hook(module):
                run(module)
                load(HOOKS[name]).install(module, load("feedback_shared"))

            spec.loader.exec_module = run_and_hook
        return spec


if os.environ.get("FEEDBACK_RECORDING") and sys.version_info >= (3, 6):
    sys.meta_path.insert(0, Finder())

# This file hides any other of its name, so that one is run now.
sys.path[:] = [entry for entry in sys.path if entry != HERE]
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
