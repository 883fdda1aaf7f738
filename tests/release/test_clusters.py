import pytest

from espressogym.release.clusters import WORDS, cluster
from espressogym.release.embeddings import EMBEDDINGS
from espressogym.release.signatures import signature_of
from tests.store import synthetic


def create(name):
    return {
        "goal": f'Create a contact named "{name}" and save it. The app should then show "{name}".',
        "typed": (name,),
        "action": f'onView(withId(R.id.name)).perform(typeText("{name}")); saveContact()',
        "check": f'onView(withText("{name}")).check(matches(isDisplayed()))',
    }


def setting(goal, check="onView(withId(R.id.toggle)).check(matches(isChecked()))"):
    return {"goal": goal, "action": "onView(withId(R.id.toggle)).perform(click())", "check": check}


def together(store, method, one, other):
    built = synthetic.build(store, "org.example.contacts")
    cases = {"one": one, "other": other}
    signatures = {key: signature_of(synthetic.case(built, key, **cases[key])) for key in cases}
    return len(set(cluster(signatures, method, {}).values())) == 1


DEEP = 'Open the main menu and choose "Settings" > "Privacy" > "Sites" > "Permissions" >'
PAIRS = [
    (create("Ada"), create("Bob Hope"), True),
    (create("Ada"), create("{{name}}"), True),
    (create("Ada"), create("Bob") | {"action": "robot.add(name)", "check": "robot.sees()"}, True),
    (setting("Choose the second item twice."), setting("Choose the 21st item."), True),
    (create("Ada"), create("Ada") | {"goal": 'Delete a contact named "Ada" and save it.'}, False),
    (
        setting("In the display section of the settings screen, switch the dark theme on."),
        setting("In the display section of the settings screen, switch the dark theme off."),
        False,
    ),
    (setting('Tick "Dark theme".'), setting('Tick "Daily backup".'), False),
    (setting(f'{DEEP} "Location".'), setting(f'{DEEP} "Autoplay".'), False),
    (
        setting(f'{DEEP} "Camera". The app should then show "Blocked".'),
        setting(f'{DEEP} "Camera". The app should then no longer show "Blocked".'),
        False,
    ),
    (
        setting("Press Space.", "popupShows(true)"),
        setting("Press Space.", "popupShows(false)"),
        False,
    ),
    (setting('Long-press "book-one".'), setting('Long-press "Book2".'), True),
    (setting("Go back."), setting("Go back.", "assertEquals(draft, database.saved())"), False),
]


@pytest.mark.parametrize("method", [WORDS, EMBEDDINGS], ids=["words", "embeddings"])
@pytest.mark.parametrize(("one", "other", "expected"), PAIRS)
def test_data_is_masked_but_not_what_is_done(store, method, one, other, expected):
    assert together(store, method, one, other) is expected


def test_only_embeddings_see_through_other_wording(store):
    reworded = create("Bob") | {"goal": 'Create a new contact called "Bob" and save it.'}
    assert not together(store, WORDS, create("Ada"), reworded)
    assert together(store, EMBEDDINGS, create("Ada"), reworded)
