"""Whether a printed figure can be read: its text whole and apart, and its plots large enough."""

from itertools import combinations

from matplotlib.font_manager import fontManager

from core.figures.printing.fitting import shown_labels
from core.figures.style import literal

FONTS = [name for name in ("DejaVu Sans", "Liberation Sans", "Arial") if name in fontManager.get_font_names()]
"""Liberation Sans has the widths of Arial, which most users get."""
SMALLEST_POINTS = 4.5
SMALLEST_PLOT_MM = 13


def texts_of(sheet):
    found = []
    for panel in sheet.subfigs:
        found += [*panel.texts, *(text for legend in panel.legends for text in legend.texts)]
    for axes in sheet.axes:
        found += [axes.title, *axes.texts]
        for axis in (axes.xaxis, axes.yaxis):
            found += [axis.label, axis.get_offset_text(), *shown_labels(axis)] if axis.get_visible() else []
    return [text for text in found if text.get_text().strip() and text.get_visible()]


def faults(sheet, figures=()):
    """With the figures that it was made of, also checks that their titles and few names are all there, unbroken."""
    sheet.draw_without_rendering()
    texts = texts_of(sheet)
    boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in texts]
    assert boxes
    plots = [axes for axes in sheet.axes if axes.get_label() != "<colorbar>"]
    legends = [legend.get_window_extent() for panel in sheet.subfigs for legend in panel.legends]
    printed = {word for text, _ in boxes for word in text.split()}
    return [
        *(f"clipped: {text}" for text, box in boxes if not all(sheet.bbox.contains(*at) for at in box.corners())),
        *(f"{a} overlaps {b}" for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)),
        *(f"tiny: {text.get_text()}" for text in texts if text.get_fontsize() < SMALLEST_POINTS),
        *(f"offset: {text}" for text, _ in boxes if text.startswith("1e")),
        *(
            f"plot: {size:.0f} mm"
            for axes in plots
            if (size := min(axes.bbox.size) * 25.4 / sheet.dpi) < SMALLEST_PLOT_MM
        ),
        *("legend over a plot" for axes in plots if axes.bbox.count_overlaps(legends)),
        *(f"lost: {word}" for figure in figures for word in words_that_must_show(figure) if word not in printed),
    ]


def words_that_must_show(figure):
    texts = []
    for axis in (figure.layout.xaxis, figure.layout.yaxis):
        names = [name for name in axis.ticktext or () if " " in name]
        texts += [axis.title.text, *(names if len(names) < 10 else ())]
    return " ".join(map(literal, texts)).split()
