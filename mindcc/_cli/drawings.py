"""Pictures of a program: its kernels as a Graphviz graph, and its memory plan as SVG."""

from html import escape

from mindcc._cli.text import format_bytes, format_layers
from mindcc.codegen.program import Allocation, Program

_WIDTH, _HEIGHT, _MARGIN = 1000, 500, 70
_COLOURS = ("#4e79a7", "#f28e2b", "#59a14f", "#e15759", "#76b7b2", "#b07aa1", "#edc948")


def fused_graph(program: Program) -> str:
    lines = ["digraph kernels {", '  node [shape=box, style=rounded, fontname="sans-serif"];']
    for at, step in enumerate(program.steps):
        rows = [step.kind, *(format_layers([layer]) for layer in step.layers), step.result]
        label = "\\n".join(row.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") for row in rows)
        lines += [f'  step{at} [label="{label}"];', *(f"  step{before} -> step{at};" for before in step.after)]
    return "\n".join([*lines, "}\n"])


def memory_plan(program: Program) -> str:
    """Time runs to the right, and addresses downwards."""
    left, top, right, bottom = _MARGIN, _MARGIN, _MARGIN + _WIDTH, _MARGIN + _HEIGHT
    arena = format_bytes(program.arena_bytes)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{right + _MARGIN}" height="{bottom + _MARGIN}" '
        'font-family="sans-serif" font-size="13">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="{left}" y="{top - 20}">{len(program.allocations)} buffers share an arena of {arena}</text>',
        f'<text x="{left - 6}" y="{top + 10}" text-anchor="end">0</text>',
        f'<text x="{left - 6}" y="{bottom}" text-anchor="end">{arena}</text>',
        f'<text x="{left}" y="{bottom + 20}">step 0</text>',
        f'<text x="{right}" y="{bottom + 20}" text-anchor="end">step {len(program.steps)}</text>',
        *(_block(program, block, _COLOURS[at % len(_COLOURS)]) for at, block in enumerate(program.allocations)),
        f'<rect x="{left}" y="{top}" width="{_WIDTH}" height="{_HEIGHT}" fill="none" stroke="#222"/>',
    ]
    return "\n".join([*parts, "</svg>\n"])


def _block(program: Program, block: Allocation, colour: str) -> str:
    across, down = _WIDTH / max(len(program.steps), block.last + 1), _HEIGHT / max(program.arena_bytes, 1)
    layers = [layer for step in program.steps[block.first : block.first + 1] for layer in step.layers]
    title = f"{format_layers(layers)}: {format_bytes(block.bytes)}, steps {block.first} to {block.last}"
    return (
        f'<rect x="{_MARGIN + block.first * across:.2f}" y="{_MARGIN + block.offset * down:.2f}" '
        f'width="{(block.last - block.first + 1) * across:.2f}" height="{block.bytes * down:.2f}" fill="{colour}" '
        f'stroke="white" stroke-width="0.3"><title>{escape(title)}</title></rect>'
    )
