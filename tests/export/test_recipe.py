import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from neuralpreset_app.errors import FileError, UserError
from neuralpreset_app.export.recipe import (
    Recipe,
    delete_recipe,
    find_recipe,
    save_recipe,
    saved_recipes,
)
from neuralpreset_app.export.template import fill_template


def test_the_built_in_recipes():
    full, web, tiff = map(find_recipe, ("full size", "WEB", "16-bit tiff"))
    assert (full.suffix, full.quality, full.space, full.long_edge) == (".jpg", 92, "srgb", None)
    assert (web.long_edge, tiff.suffix, tiff.depth) == (2048, ".tif", 16)


def test_a_saved_recipe_comes_back_and_is_not_replaced_unasked():
    album = Recipe("png", 16, "display-p3", template="Album {number}")
    save_recipe("Album é", album)
    with pytest.raises(UserError, match="already"):
        save_recipe("ALBUM É", Recipe())
    assert find_recipe("album é") == album
    delete_recipe("Album é")
    assert saved_recipes() == {}


@pytest.mark.parametrize(
    "content",
    [
        "{",
        "[]",
        '{"version": 2, "recipes": {}}',
        '{"version": 1, "recipes": {"a": {"quality": "high"}}}',
        '{"version": 1, "recipes": {"a": {"template": "../{name}"}}}',
    ],
)
def test_damaged_or_newer_recipes_are_reported_and_kept(user_home, content):
    (user_home / "export-recipes.json").write_text(content)
    with pytest.raises(FileError, match=r"export-recipes\.json"):
        save_recipe("New", Recipe())
    assert (user_home / "export-recipes.json").read_text() == content


def test_recipes_edited_in_notepad_are_read(user_home):
    stored = json.dumps({"version": 1, "recipes": {"Lab": {"quality": 100}}}, indent=1)
    (user_home / "export-recipes.json").write_text(stored, "utf-8-sig", newline="\r\n")
    assert find_recipe("Lab") == Recipe(quality=100)


@pytest.mark.parametrize(
    "options",
    [{"bits": 16}, {"quality": 0}, {"long_edge": 0}, {"format": "gif"}]
    + [{"template": text} for text in ("", "{nme}", "{name", "a/{name}", "{name.__class__}")],
)
def test_an_impossible_recipe_is_refused(options):
    with pytest.raises(UserError):
        Recipe(**options)


@given(st.text() | st.sampled_from(["..", "../../a", "NUL", "{name}", "a:b"]))
def test_any_text_in_a_field_gives_one_visible_name(look):
    stem = fill_template("{look}", {"look": look})
    assert stem
    assert not stem.startswith(".")
    assert not set(stem) & set("/\\:\0") and stem != "NUL"  # noqa: PT018
