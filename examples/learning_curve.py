"""Draws learn.py's success rates as a small SVG."""

from statistics import fmean

LEFT, RIGHT, TOP, BOTTOM = 50, 520, 20, 240


def draw_curve(on_train, on_eval, chance):
    """A split is given as each seed's success rates, by the number of training episodes."""
    last = max(on_train[0]) or 1

    def place(episodes, rate):
        return round(LEFT + episodes / last * (RIGHT - LEFT)), round(BOTTOM - rate * (BOTTOM - TOP))

    def line(rates, colour, width):
        points = " ".join("{},{}".format(*place(*each)) for each in rates.items())
        return f'<polyline points="{points}" fill="none" stroke="{colour}" stroke-width="{width}"/>'

    def text(x, y, words, anchor, colour="#444"):
        return f'<text x="{x}" y="{y + 4}" text-anchor="{anchor}" fill="{colour}">{words}</text>'

    parts = ['<rect width="100%" height="100%" fill="white"/>']
    for rate in (0, 0.25, 0.5, 0.75, 1):
        parts.append(line({0: rate, last: rate}, "#ddd", 1))
        parts.append(text(LEFT - 8, place(0, rate)[1], f"{rate:.0%}", "end"))
    parts += [text(place(at, 0)[0], BOTTOM + 14, at, "middle") for at in on_eval[0]]
    caption = "Success by training episodes. A thin line is one seed, a thick one the mean."
    parts.append(text((LEFT + RIGHT) // 2, BOTTOM + 36, caption, "middle"))
    for name, seeds, colour in (
        ("random", [{0: chance, last: chance}], "#777"),
        ("train", on_train, "#0072b2"),
        ("eval", on_eval, "#d55e00"),
    ):
        mean = {at: fmean(each[at] for each in seeds) for at in seeds[0]}
        parts += [*(line(each, colour, 0.5) for each in seeds), line(mean, colour, 2.5)]
        end = mean[max(mean)]
        parts.append(text(RIGHT + 8, place(last, end)[1], f"{name} {end:.0%}", "start", colour))
    frame = 'viewBox="0 0 620 290" width="620" font-family="sans-serif" font-size="12"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" {frame}>', *parts, "</svg>\n"])
