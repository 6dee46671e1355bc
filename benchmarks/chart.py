"""Draws tables that compare.py saved as one SVG bar chart of speed-ups over the fastest peer."""

import argparse
import json
from html import escape
from pathlib import Path

WIDTH, LEFT, RIGHT, TOP, ROW = 720, 140, 250, 56, 20


def draw(tables):
    rows = [(name, row) for table in tables for name, row in table["models"].items() if row["speed_up"]]
    rows.sort(key=lambda entry: -entry[1]["speed_up"])
    scale = (WIDTH - LEFT - RIGHT) / max(1, rows[0][1]["speed_up"])
    bottom = TOP + ROW * len(rows)
    threads = tables[0]["threads"]
    title = f"Speed of mindcc over the fastest peer: {tables[0]['cpu']}, {threads} thread{'s' * (threads != 1)}"
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{bottom + 12}" font-family="sans-serif" '
        'font-size="13" fill="#222">',
        '<rect width="100%" height="100%" fill="white"/>',
        f'<text x="12" y="22" font-weight="bold">{escape(title)}</text>',
    ]
    for at, (name, row) in enumerate(rows):
        parts += draw_bar(name, row, TOP + ROW * at, scale)
    level = f"{LEFT + scale:.1f}"
    parts += [
        f'<line x1="{level}" x2="{level}" y1="{TOP - 6}" y2="{bottom}" stroke="#222" stroke-dasharray="3 3"/>',
        f'<text x="{level}" y="{TOP - 10}" text-anchor="middle">fastest peer</text>',
    ]
    return "\n".join([*parts, "</svg>\n"])


def draw_bar(name, row, y, scale):
    peer = min((engine for engine in row["ms"] if not engine.startswith("mindcc")), key=row["ms"].get)
    length = scale * row["speed_up"]
    label = f"{row['speed_up']:.2f}x {peer} ({row['ms']['mindcc']:.4g} ms)"
    return [
        f'<text x="{LEFT - 8}" y="{y + 14}" text-anchor="end">{escape(name)}</text>',
        f'<rect x="{LEFT}" y="{y}" width="{length:.1f}" height="{ROW - 6}" fill="#3a7ebf"/>',
        f'<text x="{LEFT + max(length, scale) + 6:.1f}" y="{y + 14}">{escape(label)}</text>',
    ]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tables", type=Path, nargs="+")
    parser.add_argument("-o", dest="output", type=Path, required=True)
    args = parser.parse_args()
    args.output.write_text(draw([json.loads(path.read_text()) for path in args.tables]))


if __name__ == "__main__":
    main()
