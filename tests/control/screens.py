"""A screen with one of everything, and no device."""

import io
from xml.sax.saxutils import quoteattr

from PIL import Image

from espressogym.control.observation import Observation


def node(kind, bounds, *children, flags="", **texts):
    attributes = {"class": f"android.widget.{kind}", "bounds": "[{},{}][{},{}]".format(*bounds)}
    attributes |= {name.replace("_", "-"): text for name, text in texts.items()}
    attributes |= dict.fromkeys(("enabled", *flags.split()), "true")
    written = " ".join(f"{name}={quoteattr(value)}" for name, value in attributes.items())
    return f"<node {written}>{''.join(children)}</node>"


def observe(*nodes, image=(540, 1200)):
    tree = f"<hierarchy>{node('FrameLayout', (0, 0, 1080, 2400), *nodes)}</hierarchy>"
    png = io.BytesIO()
    if image:
        Image.new("RGB", image, "white").save(png, "PNG")
    return Observation(tree, (1080, 2400), "com.example.shop", png.getvalue() or None)


def shop(image=(540, 1200)):
    row = node(
        "LinearLayout",
        (0, 600, 1080, 800),
        node("TextView", (40, 620, 400, 700), text="Tea"),
        node("TextView", (40, 700, 400, 780), text="2 bags"),
        node("CheckBox", (490, 650, 590, 750), flags="clickable checkable checked"),
        flags="clickable long-clickable",
    )
    return observe(
        node("TextView", (0, 100, 1080, 200), text="Shopping"),
        node("EditText", (0, 200, 1080, 400), text="Mil", hint="Item", flags="editable focused"),
        node("EditText", (0, 400, 1080, 600), text="1234", hint="PIN", flags="editable password"),
        node("ScrollView", (0, 600, 1080, 2000), row, flags="scrollable"),
        node("GridView", (0, 2000, 1080, 2200), flags="scrollable horizontal"),
        node("ImageButton", (880, 2200, 1080, 2400), resource_id="a:id/add", flags="clickable"),
        image=image,
    )
