"""The gestures of Espresso, Compose, UI Automator, Kakao, Barista and Robotium."""

import re
from functools import cache

from espressogym.source.effects import Effect, Verb

# The first match decides, whichever framework the name is from.
_VERBS = {
    Verb.OPEN_MENU: r"open(ActionBar|Contextual|Menu|Drawer)|open$|openOverflow|pressMenu(Key)?$",
    Verb.BACK: r"(press|click|go)Back",
    Verb.LONG_CLICK: r"(perform)?[lL]ong(Click|Press)|clickLong",
    Verb.DOUBLE_CLICK: r"doubleClick",
    Verb.KEY: r"press(?!Spinner|MenuItem)|sendKey|perform(ImeAction|Key)|injectKeyEvent",
    Verb.CLICK: r"(web|perform(Item|FirstLink)?|callOn|General)Click|click|tap|openLink"
    r"|navigateTo|(allow|deny)ViaDialog|press|check$|uncheck$",
    Verb.REPLACE: r"replaceText|performTextReplacement|(legacyS|s)etText$|writeTo",
    Verb.TYPE: r"type|performTextInput$|enterText|webKeys|keys$|injectString",
    Verb.CLEAR: r"clear(Text|EditText|Element|$)|performTextClearance",
    Verb.SWIPE: r"(slow|General|send)Swipe|swipe|fling|drag|refresh$|close(Drawer)?$"
    r"|scroll(Left|Right|ToSide)$",
    Verb.SET: r"set(Date|Time|Progress|Rating|Checked|Slider)|select(Tab)?$"
    r"|scrollTo(Page|First|Last)$|performSemanticsAction",
    Verb.SCROLL: r"(perform|web|smooth|safely)Scroll|scroll|ScrollTo|requestRectangleOnScreen"
    r"|getChildBy",
    Verb.GESTURE: r"pinch|perform(Touch|Mouse|MultiModal|Rotary|Gesture|Custom|TextInputSel)"
    r"|open(Notification|QuickSettings)|sendDown|injectMotionEvent|down$",
}
_PATTERNS = {verb: re.compile(pattern) for verb, pattern in _VERBS.items()}

# The Espresso actions that pass another action on.
WRAPPING = re.compile(r"actionOn|actionWithAssertions|repeatedlyUntil")
ESPRESSO_GLOBAL = re.compile(r"pressBack|open(ActionBar|Contextual)")
# Static calls that act at once, without a `perform`.
DIRECT_ORIGIN = re.compile(r"barista\.interaction|^Barista|TouchUtils|DrawerActions\.\w+Drawer$")
# What a custom ViewAction may call to act as a user would. Setters do not count.
INSIDE_VIEW_ACTION = re.compile(
    r"perform\w*Click|callOnClick|inject|send(Down|Swipe)|(smoothS|s)croll(To|By)|requestRect"
)
AUTOMATOR = re.compile(
    r"Ui(Device|Object2?|Scrollable|Collection)|findObjects?$|onElement|uiDevice"
)
KAKAO = re.compile(
    r"K[A-Z][a-z]|Ui(?!Device|Object|Scrollable|Sel|Coll|Contr|Autom)[A-Z]|\w*Screen$"
)
# No class of an app is likely to have these, so any receiver will do.
UNMISTAKABLE = re.compile(r"(click|longClick|pressBack|pressHome|(allow|deny)ViaDialog)$")
_COMPOSE = re.compile(r"on(Node|AllNodes|Root)|KNode|SemanticsNode|perform(Text|Scroll|Touch)")
# These leave the app, so they need a device with a system UI.
SYSTEM_UI = re.compile(r"press(Home|RecentApps)|open(Notification|QuickSettings)|\w+ViaDialog")


def framework_of(action: Effect) -> str:
    links = (*action.call.chain(), *(action.target.chain() if action.target else ()))
    names = [name for link in links for name in (link.name, link.type or "")]
    if "Solo" in names:
        return "robotium"
    if any(_COMPOSE.match(name) for name in names):
        return "compose"
    is_automator = any(name.startswith("Ui") or AUTOMATOR.search(name) for name in names)
    return "uiautomator" if is_automator and "onView" not in names else "espresso"


@cache
def verb_of(name: str) -> Verb | None:
    return next((verb for verb, pattern in _PATTERNS.items() if pattern.match(name)), None)
