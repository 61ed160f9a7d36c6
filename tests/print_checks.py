"""Whether a printed figure's text is whole and apart."""

from itertools import combinations

from core.figures.printing.fitting import shown_labels


def texts_of(sheet):
    found = []
    for panel in sheet.subfigs:
        found += [*panel.texts, *(text for legend in panel.legends for text in legend.texts)]
    for axes in sheet.axes:
        found += [axes.title, *axes.texts]
        for axis in (axes.xaxis, axes.yaxis):
            found += [axis.label, *shown_labels(axis)] if axis.get_visible() else []
    return [text for text in found if text.get_text().strip() and text.get_visible()]


def faults(sheet):
    sheet.draw_without_rendering()
    boxes = [(text.get_text(), text.get_window_extent().padded(-1)) for text in texts_of(sheet)]
    assert boxes
    clipped = [f"clipped: {text}" for text, box in boxes if not all(sheet.bbox.contains(*at) for at in box.corners())]
    return clipped + [
        f"{a} overlaps {b}" for (a, first), (b, second) in combinations(boxes, 2) if first.overlaps(second)
    ]
