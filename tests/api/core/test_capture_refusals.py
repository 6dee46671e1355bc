"""What cannot be captured is refused with its line; what needs no capturing runs as in Python."""

import contextlib
import inspect
import itertools
import runpy
import traceback
from types import SimpleNamespace

import numpy as np
import pytest
from support.captured import Evaluated

import mindcc as ms
from mindcc._tensor import scope
from mindcc._tracing.capture import converted
from mindcc._tracing.cell import Cell

LOG, SETTINGS, WEIGHTS, COUNT = [], SimpleNamespace(), (ms.Parameter([1.0]), ms.Parameter([2.0])), 0
REFUSED = []


def refused(message):
    return lambda function: REFUSED.append((function, message)) or function


@refused(r"'y' is float32\[2\] on one way and float32\[\] on another")
def ranks_differ(x):
    y = x[0]
    if x[1] > 0:
        y = x
    return y + 1  # here


@refused("'y' is assigned on only one way")
def assigned_once(x):
    if x[0] > 0:
        y = x
    try:
        return y  # here
    except Exception:
        return x


@refused(r"The result is float32\[2\] on one way and None on another")
def falls_off(x):
    if x[0] > 0:
        return x
    return None  # here


@refused(r"This expression is float32\[2\] on one way and int32\[2\]")
def types_differ(x):
    return x if x[0] > 0 else x.astype(ms.int32)  # here


@refused(r"'x' is float32\[2\] on one way and float32\[1\]")
def shrinks_in_a_loop(x):
    while x.sum() > 0:  # here
        x = x[1:] - 1
    return x


@refused("A list cannot change")
def appends(x):
    found = []
    while x[0] > 0:
        found.append(x)  # here
    return found


@refused("A list cannot change")
def appends_after_a_break(x):
    found = []
    for item in x:
        if item > 0:
            break
        found += [item]  # here


@refused("A list cannot change")
def appends_in_a_helper(x):
    return x[0] > 0 and (lambda: LOG.append(1))()  # here


@refused("A dict cannot change")
def sets_an_item(x):
    table = {"inner": {}}
    if x[0] > 0:
        table["inner"]["seen"] = True  # here


@refused("A ndarray cannot change")
def sets_an_element(x):
    array = np.zeros(3)
    if x[0] > 0:
        array[1:][0] = 1  # here


@refused("The attribute 'seen' cannot change")
def sets_an_attribute(x):
    if x[0] > 0:
        SETTINGS.seen = True  # here


@refused("A Cell cannot change")
def sets_training(x):
    cell = Cell()
    if x[0] > 0:
        cell.set_train()  # here


@refused("A count cannot change")
def advances_an_iterator(x):
    numbers = itertools.count()
    return next(numbers) if x[0] > 0 else 0  # here


@refused("The outer variable 'COUNT' cannot change")
def sets_a_global(x):
    global COUNT
    if x[0] > 0:
        COUNT += 1  # here


@refused(r"ValueError\('negative'\) is raised under a tensor condition")
def raises(x):
    try:
        if x[0] < 0:
            raise ValueError("negative")  # here
    except ValueError:
        return -x
    return x


@refused("was suppressed")
def suppresses(x):
    with contextlib.suppress(ValueError):
        if x[0] < 0:
            raise ValueError
    return x  # here


@refused("`finally`")
def leaves_a_try(x):
    try:
        if x[0] > 0:
            return x  # here
    finally:
        x = None


@refused("generator")
def yields(x):
    def items():
        if x[0] > 0:  # here
            yield x

    return list(items())


@refused("Recursion")
def recurses(x):
    return x if x[0] < 1 else recurses(x / 2)  # here


@refused("cannot print a tensor")
def prints(x):
    print(f"x is {x}")  # here


@refused("cannot print under")
def prints_text(x):
    if x[0] > 0:
        print("positive")  # here


@refused("only a `for` statement")
def lists_a_range(x):
    return list(range(x[0].astype(ms.int32)))  # here


@refused("may have changed with another")
def writes_to_either(x):
    a, b = x + 1, x + 2
    (a if x[0] > 0 else b)[0] = 0
    return a + 1  # here


@refused("one that outlives it")
def writes_to_either_weight(x):
    (WEIGHTS[0] if x[0] > 0 else WEIGHTS[1])[0] = 0  # here


@pytest.mark.parametrize(("function", "message"), REFUSED)
def test_refusal_names_the_line(function, message):
    lines, first = inspect.getsourcelines(function)
    (line,) = [first + at for at, text in enumerate(lines) if "# here" in text]
    with pytest.raises(ms.Error, match=message) as caught:
        Evaluated(function, [1.0, 2.0])
    assert f"test_capture_refusals.py:{line}," in str(caught.value)
    assert scope.current() is None
    assert not LOG


def test_without_source():
    namespace = {}
    exec("def plain(x): return x + 1\ndef branching(x): return x if x > 0 else -x", namespace)
    assert Evaluated(namespace["plain"], 1.0)(2.0) == 3
    with pytest.raises(ms.Error, match=r"(?s)source is at hand.*<string>:2"):
        Evaluated(namespace["branching"], 1.0)


def test_source_that_has_changed_is_not_used(tmp_path):
    (path := tmp_path / "edited.py").write_text("def f(x):\n    return x + 1\n")
    function = runpy.run_path(str(path))["f"]
    path.write_text("def f(x):\n    return x + 2\n")
    assert Evaluated(function, 1.0)(1.0) == 2


class Noisy:
    def __init__(self, log, value):
        self.log, self.value = log, value

    def __bool__(self):
        self.log.append(self.value)
        return bool(self.value)


def jumps_through_finally(log):
    for at in range(4):
        try:
            if at == 0:
                continue
            if at == 2:
                break
        except KeyError:
            log.append("never")
        else:
            log.append("else")
        finally:
            log.append(at)
    else:
        log.append("never")
    try:
        return 1
    finally:
        log.append("last")


def short_circuits(log):
    if (Noisy(log, 0) and Noisy(log, 1)) or not Noisy(log, 2):
        log.append("never")
    return (Noisy(log, 3) or Noisy(log, 4)).value, 1 < len(log) < 2 < log.append("never"), [] or {} or 0


def binds_and_matches(log):
    items = iter([3, 0, 1])
    while (item := next(items, None)) is not None and (seen := item + 1):
        match item:
            case 0:
                continue
            case int(n) if n > 2:
                log.append(seen)
    return sorted(locals())


def nests(log):
    count = 0

    class Inner:
        __hidden = 1

        def get(self):
            nonlocal count
            count += self.__hidden

    Inner().get()
    del log[:]
    return count, Inner.get.__qualname__, (lambda: 0).__qualname__, max([1, 2]), min(3, 1.5), len("ab"), bool()  # noqa: UP018


def reads_too_early(log):
    if log:
        late = 1
    return 0 if log else late


def fails_on_a_later_line(log):
    return max(
        1,
        log.append(1) or log[5],
    )


def asserts(log):
    for _ in 5 if log else ():
        pass
    raise AssertionError("message")


@pytest.mark.parametrize(
    "function",
    [jumps_through_finally, short_circuits, binds_and_matches, nests, reads_too_early, fails_on_a_later_line, asserts],
)
def test_plain_python_is_unchanged(function):
    def outcome(function):
        log = []
        try:
            return function(log), log
        except Exception as error:
            frames = traceback.extract_tb(error.__traceback__)
            return repr(error), [(frame.filename, frame.lineno, frame.name) for frame in frames], log

    assert outcome(converted(function)) == outcome(function)
    assert (converted(function) is function) == (function is binds_and_matches)
