"""Small random Python functions with every kind of branch, loop and jump, on tensors and on Python's numbers."""

import random
import textwrap

HEAD = """
def program(x, n, p):
    y, z, k, fuel = x * 0.5, x * 0, 0, 0
"""
RESULT = "return x, y, z, k"


class Writer:
    """`x`, `y` and `z` are vectors, and `z` is only written in place; `n` is an integer tensor, `p` a Parameter."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def pick(self, *options):
        option = self.random.choice(options)
        return option() if callable(option) else option

    def program(self):
        return HEAD + textwrap.indent(f"{self.block(3, ())}\n{self.block(3, ())}\n{RESULT}\n", "    ")

    def test(self, counters, depth=2):
        vector, bound = self.pick("x", "y", "z", "p"), self.pick(-1, 0, 0.5, 2)
        simple = (f"{vector}.sum() > {bound}", f"{vector}[1] < {bound}", f"-1 < {vector}[0] <= {bound} < 3", "n > 1")
        known = ("k % 2", "k < 2", *(f"{counter} == 1" for counter in counters))
        if depth == 0 or self.random.random() < 0.7:
            return self.pick(*simple, *known)
        a, b = self.test(counters, depth - 1), self.test(counters, depth - 1)
        return self.pick(f"({a} and {b})", f"({a} or {b})", f"(not {a})")

    def block(self, depth, counters, in_loop=False, may_jump=False):
        lines = [self.statement(depth, counters, in_loop) for _ in range(self.pick(1, 1, 2))]
        if may_jump and self.random.random() < 0.45:
            lines.append(self.pick(RESULT, *("break", "continue") * 2 * in_loop))
        return "\n".join(lines)

    def statement(self, depth, counters, in_loop):
        if depth == 0 or self.random.random() < 0.3:
            return self.pick(
                "x = x * 0.5 + y",
                "y = 1 - x",
                "x, y = y, x",
                "y = y - p * 0.25",
                "k += 1",
                "k = 2",
                "z[1] = x[0] + 1",
                "p.set_data(p * 0.5 - z + 1)",
                f"x = y + 1 if {self.test(counters)} else -x",
                *(f"k = k + {counter}" for counter in counters),
            )

        def suite(head, *args, **options):
            return f"{head}:\n{textwrap.indent(self.block(depth - 1, *args, **options), '    ')}\n"

        counter = f"i{depth}"
        text = self.pick(
            lambda: suite(f"if {self.test(counters)}", counters, in_loop, True),
            lambda: "el".join(suite(f"if {self.test(counters)}", counters, in_loop, True) for _ in "ab"),
            lambda: suite(f"if {self.test(counters)}", counters, in_loop, True),
            lambda: suite(f"for {counter} in range({self.pick(2, 'n', 'n, 0, -1')})", (*counters, counter), True),
            lambda: self.fuelled(suite("while True", counters, True), self.test(counters)),
        )
        return (text + (suite("else", counters, in_loop, True) if self.random.random() < 0.3 else "")).rstrip()

    def fuelled(self, loop, test):
        body = loop.partition("\n")[2]
        if self.random.random() < 0.5:
            return f"while fuel < 5 and {test}:\n    fuel += 1\n{body}"
        return f"while True:\n    fuel += 1\n    if fuel > n + 1:\n        break\n{body}"
