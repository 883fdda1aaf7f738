"""Library calls that are no gesture: checks, waits, scopes and bookkeeping."""

import re


def names(text: str) -> frozenset[str]:
    return frozenset(text.split())


LISTS = names("arrayOf listOf setOf asList intArrayOf listOfNotNull")
INVOCATIONS = names("invoke run call get accept apply test perform execute")
# Library types that a test class may be without naming them.
CONTEXTS = names("TestCase BaseTestCase Screen KScreen BaseActions BaseAssertions BaseNode")

# Their lambdas run later or never, or are the app rather than the test.
DEFERRING = re.compile(
    r"setContent|set\w+Listener|add\w+(Listener|Callback|Observer)|observe|after$|every|coEvery"
    r"|answers|then[A-Z]|doAnswer|mockk?$|module$|argThat|match$|onFailure|getOrElse|[A-Z]\w+Action$"
)
LOOPING = names("forEach forEachIndexed onEach repeat map mapIndexed children flatMap")
RETRYING = names("flakySafely continuously compose eventually")

LIFECYCLE = re.compile(
    r"launch(Activity|Fragment|$)|setContent$|recreate$|moveToState$|startActivity"
    r"|emulateSavedInstanceStateRestore$|finish(Activity)?$"
)
ROTATION = re.compile(r"set(Requested|Screen|Activity)?Orientation|setRotation$|rotate$")
SLEEPS = names("sleep delay loopMainThreadForAtLeast advanceTimeBy advanceTimeByFrame idle")
DRAINS = names(
    "runCurrent advanceUntilIdle drainTasks shadowMainLooper runUiThreadTasksIncludingDelayedTasks"
)
IDLES = re.compile(
    r"a?wait|onIdle|loopMainThread|([cC]lose|hide)(Soft)?Keyboard|(un)?register(Idling\w+)?$|join$"
    r"|(request|clear)Focus$|jumpDrawablesToCurrentState|computeScroll|hideSoftInput"
    r"|set\w*Timeout$|setAs(Vertical|Horizontal)List|setMaxSearchSwipes"
)
TIMED_WAIT = re.compile(r"wait(Until|For(?!Idle)|$)")
# Discarding their result changes nothing that a test could see.
HARMLESS = re.compile(
    r"(get|is|has|find|with|to|assume|print|dump|exists|contains|equals|not|require|checkNotNull"
    r"|describe|capture|recycle|interrupt|error|allOf|matches|first|last|compress|flush|decode"
    r"|mkdirs?|countDown|observe|(add|remove)Observer|fetchSemantics|append(?=Text|Value|Desc)"
    r"|log(?!In|Out)|search(?=Text|Button|Edit))([A-Z]|ln|$)"
    r"|on(View|Data|Node|AllNodes|Root|Child|Parent|Sibling|First|Last|WebView)"
    r"|(?i:.*screenshot)|tryPerformAccessibilityChecks"
)
# These alter something even if their result is used.
MUTATING = re.compile(
    r"(insert|upsert|save|store|persist|delete|update|commit|write|executeShell)([A-Z]|$)"
)
BOOKKEEPERS = re.compile(
    r"(?i)(?<!dia)(?<!cata)log(?!in|out)|idling|timber|screengrab|screenshot|allure|System\.(out|err)|spoon|trace"
)
# A call on one of these alters only a value that the test made for itself.
OWN_VALUES = re.compile(
    r"(mutable|array|hash|linked)(List|Map|Set)Of|(Mutable|Array|Linked|Hash|Tree)*(List|Map|Set)$"
    r"|(StringBuilder|\w*Calendar|RectF?|PointF?|Matrix|\w*DateFormat|Bundle|Intent|Canvas)$"
    r"|Atomic\w+|Ui(Scrollable|Selector)"
)

FLUENT_ASSERTIONS = names("assertThat assertWithMessage expectThat assertAbout that")
FLUENT_PREDICATE = re.compile(r"(is|has|contains|does|starts|ends|matches|all|any|none)([A-Z]|$)")
STATE_CHECK = re.compile(
    r"assert(Equals|NotEquals|True|False|Null|NotNull|Same|NotSame|That|ArrayEquals|Throws|Fails\w*"
    r"|Content\w+|Is|)$|fail$"
)
SHOULD_CHECK = re.compile(r"should(Be|Not|Have|Contain|Equal|Throw|Match|Start|End|Exist| |$)")
MOCK_CHECK = re.compile(
    r"(coV|v)erify(No\w+|Zero\w+|Order|Sequence|All|Blocking)?$|confirmVerified"
)
INTENT_CHECKS = names("intended assertNoUnverifiedIntents")
THROWING_WAIT = re.compile(r"waitUntil(\w*Exists?|NodeCount)?$|until(Asserted|True|NotNull)?$")
KAKAO_CHECK = re.compile(r"(is|has|contains|doesNot|startsWith|notMatches|matches)([A-Z]|$)")
