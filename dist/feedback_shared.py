"""What the Python hooks share."""
import json
import os
import time

HERE = os.path.dirname(os.path.abspath(__file__))
with open(os.path.join(HERE, "settings.json"), encoding="utf-8") as source:
    SETTINGS = json.load(source)
ONLY = SETTINGS.get("only")
REPORT = os.path.join(SETTINGS["reports"], "%d-%d.events" % (time.time() * 1000, os.getpid()))
# Tests may replace these, or the whole file system, with mocks.
write, dumps, getpid = os.write, json.dumps, os.getpid
report = owner = None


def claim():
    """Marks this process as the runner, so that whatever its tests start is left alone."""
    global report, owner
    if not os.environ.pop("FEEDBACK_RECORDING", None):
        return False
    others = [entry for entry in os.environ.pop("PYTHONPATH", HERE).split(":") if entry != HERE]
    if others:
        os.environ["PYTHONPATH"] = ":".join(others)
    report, owner = os.open(REPORT, os.O_WRONLY | os.O_CREAT | os.O_APPEND, 0o644), getpid()
    return True


def emit(**event):
    if getpid() == owner:
        write(report, (dumps(event) + "\n").encode())
