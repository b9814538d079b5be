"""Pictures of vectors: points on a plane, and tables as fields of colour."""

from collections.abc import Mapping, Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, to_rgba
from numpy.typing import ArrayLike

from course_utils.display.figures.charts import add_legend
from course_utils.display.figures.figure import COLOURS, INK, figure, look

# Clear at zero, so that it suits any page: orange below, blue above.
SIGNED = LinearSegmentedColormap.from_list(
    "signed",
    [
        (0, to_rgba(COLOURS[1])),
        (0.5, to_rgba(COLOURS[1], 0)),
        (0.5, to_rgba(COLOURS[0], 0)),
        (1, to_rgba(COLOURS[0])),
    ],
)
POSITIVE = LinearSegmentedColormap.from_list(
    "positive", [to_rgba(COLOURS[0], 0), to_rgba(COLOURS[0])]
)


def show_points(
    groups: Mapping[str, Mapping[str, ArrayLike]],
    *,
    x: str,
    y: str,
    title: str,
    alt: str,
    arrows: Sequence[tuple[str, str]] = (),
    to_scale: bool = False,
) -> None:
    """Named points, coloured by group. An (n, 2) array is a path that ends at one.

    A name that starts with "_" is not written. `arrows` lead from name to name.
    """
    every = np.vstack(
        [np.asarray(p, float) for group in groups.values() for p in group.values()]
    )
    wide, tall = np.ptp(every, axis=0)
    height = min(3.9, 1.3 + 3.4 * tall / wide) if to_scale else 3.9
    with figure(title, alt, height) as axes:
        ends = {}
        for n, (label, points) in enumerate(groups.items()):
            colour, shape = look(n)
            for name, point in points.items():
                path = np.asarray(point, float).reshape(-1, 2)
                axes.plot(*path.T, color=colour, linewidth=1, alpha=0.5)
                ends[name] = path[-1]
            places = np.array([ends[name] for name in points])
            axes.plot(*places.T, shape, color=colour, markersize=5, label=label)
        for start, end in arrows:
            arrow = {"arrowstyle": "->", "color": INK, "alpha": 0.55, "shrinkB": 3}
            axes.annotate("", tuple(ends[end]), tuple(ends[start]), arrowprops=arrow)
        axes.set(xlabel=x, ylabel=y)
        axes.margins(0.16)
        axes.locator_params(nbins=5)
        if to_scale:
            axes.set_aspect("equal")
        add_legend(axes, list(groups))
        along = [np.linspace(ends[start], ends[end], 12) for start, end in arrows]
        _write_names(axes, ends, [point for line in along for point in line])


def _write_names(
    axes: Axes, points: Mapping[str, np.ndarray], avoid: Sequence[np.ndarray]
) -> None:
    """Put each name at the nearest spot that covers no point, arrow or other name."""
    drawing = axes.get_figure(root=True)
    assert drawing is not None
    drawing.draw_without_rendering()
    scale = 72 / drawing.dpi
    spots = {name: axes.transData.transform(p) * scale for name, p in points.items()}
    frame = axes.bbox.get_points() * scale
    taken = [(spot, np.array([3, 3])) for spot in spots.values()]  # middle, half size
    taken += [(axes.transData.transform(p) * scale, np.zeros(2)) for p in avoid]
    ways = np.array(
        [(1, 0), (-1, 0), (0, 1), (0, -1), (1, 1), (-1, 1), (1, -1), (-1, -1)]
    )
    for name, spot in spots.items():
        if name.startswith("_"):
            continue
        half = np.array([2.9 * len(name) + 1, 5.5])
        tries = [(gap, way * (half + gap)) for gap in (4, 13, 23, 34) for way in ways]
        clashes = [
            sum((abs(spot + shift - at) < half + size).all() for at, size in taken)
            + (
                (spot + shift - half < frame[0]) | (spot + shift + half > frame[1])
            ).any()
            for _, shift in tries
        ]
        gap, shift = tries[int(np.argmin(clashes))]
        taken.append((spot + shift, half))
        leader = {"arrowstyle": "-", "color": INK, "alpha": 0.35, "shrinkA": 0}
        axes.annotate(
            name,
            tuple(points[name]),
            tuple(shift),
            textcoords="offset points",
            ha="center",
            va="center",
            size=10,
            bbox={"pad": 0, "alpha": 0},
            arrowprops=leader if gap > 4 else None,
        )


def show_heatmap(
    values: ArrayLike,
    *,
    x: str,
    y: str,
    scale: str,
    title: str,
    alt: str,
    rows: Sequence[str] = (),
    columns: Sequence[str] = (),
    limit: float | None = None,
) -> None:
    """A table as colour, with a key named `scale`. Colour is deepest at `limit`."""
    table = np.asarray(values, float)
    limit = limit or float(np.nanmax(abs(table))) or 1
    signed = np.nanmin(table) < 0
    slanted = (max(map(len, columns), default=0) - 1) * len(columns) > 24
    height = min(4.4, 1.3 + 0.24 * len(rows) + 0.5 * slanted) if rows else 3.2
    with figure(title, alt, height) as axes:
        image = axes.imshow(
            table,
            cmap=SIGNED if signed else POSITIVE,
            vmin=-limit * signed,
            vmax=limit,
            aspect="auto",
            interpolation="none",
        )
        axes.set(xlabel=x, ylabel=y)
        axes.locator_params(integer=True, nbins=6)
        if rows:
            axes.set_yticks(range(len(rows)), rows, size=10)
        if columns:
            axes.set_xticks(
                range(len(columns)), columns, size=10, rotation=90 * slanted
            )
        axes.figure.colorbar(image, label=scale, aspect=25).ax.locator_params(nbins=4)
