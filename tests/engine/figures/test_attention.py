import pytest
from hypothesis import given
from hypothesis import strategies as st

from cutline.errors import InputError
from cutline.figures.attention import Attention
from cutline.figures.attention.changes import Changes
from cutline.figures.attention.transformer import Transformer, _attend

ACTIONS = [*(f"word:{index}" for index in range(6)), "mask", "view:work", "view:changes", "reset"]
SENTENCES = st.lists(st.sampled_from(["a", "cat", "dog", "sat", "on"]), min_size=2, max_size=7)


@pytest.fixture(scope="module")
def player(bridge):
    return bridge.player("attention")


def values(player, trail):
    return player.figure.values(player.state(trail))


def changed(words, edit, *, causal, seed):
    model, other = Transformer(seed, 3), [*words[:edit], "zebra", *words[edit + 1 :]]
    runs = model.run(words, causal=causal), model.run(other, causal=causal)
    return [[bool(moved) for moved in row] for row in Changes.between(*runs, causal=causal).moved]


@given(SENTENCES, st.integers(0, 6), st.integers(0, 99))
def test_an_edit_changes_itself_in_layer_one_and_all_that_follows_in_the_rest(words, edit, seed):
    edit %= len(words)
    first, *deeper = changed(words, edit, causal=True, seed=seed)

    assert first == [position == edit for position in range(len(words))]
    assert deeper == [[position >= edit for position in range(len(words))]] * 2


@given(SENTENCES, st.integers(0, 99))
def test_without_the_mask_the_last_word_changes_every_position_past_layer_one(words, seed):
    assert changed(words, len(words) - 1, causal=False, seed=seed)[1:] == [[True] * len(words)] * 2


@pytest.mark.parametrize("causal", [True, False])
def test_a_new_token_leaves_earlier_keys_and_values_alone_only_under_the_mask(causal):
    model = Transformer(1, 3)
    short = model.run(["the", "cat"], causal=causal)
    longer = model.run(["the", "cat", "sat"], causal=causal)

    assert (tuple(row[:2] for row in longer) == short) is causal


def test_the_same_word_in_another_position_has_another_key_and_value():
    first_layer = Transformer(1, 2).run(["cat", "cat"], causal=True)[0]

    assert first_layer[0] != first_layer[1]


def test_attention_is_the_softmax_of_scaled_scores():
    # The scores are 2 / sqrt(4) = 1 and 0, so the weights are e / (e + 1) and 1 / (e + 1).
    heard = _attend((2, 0, 0, 0), [(1, 0, 0, 0), (0, 1, 0, 0)], [(1, 0), (0, 1)])

    assert heard == pytest.approx((0.731059, 0.268941), abs=1e-6)


@pytest.mark.parametrize(
    ("scenario", "reused", "tiles"),
    [("edit-first-word", 0, 1 + 2 * 6), ("edit-last-word", 5, 3), ("mask-off", 0, 1 + 2 * 6)],
)
def test_the_scenarios_show_what_the_prose_promises(player, content, scenario, reused, tiles):
    shown = values(player, content.scenarios[scenario].trail)

    assert (shown["reused"], shown["changed-tiles"]) == (str(reused), str(tiles))


def test_it_opens_with_a_word_in_the_middle_changed(player):
    shown = values(player, [])

    assert (shown["reused"], shown["recomputed"], shown["new-word"]) == ("3", "3", "by")


@pytest.mark.parametrize(
    ("trail", "kept", "shared"),
    [
        (["word:5"], 6 + 3, 1 + 3),
        ([], 6 + 3, 3 + 3),
        (["word:0"], 6 + 3, 6 + 3),
        (["word:3"], 6 + 3, 1 + 3),  # An identical prompt still runs its last token.
        (["mask"], 6 + 7 + 8 + 9, 6 + 7 + 8 + 9),
    ],
)
def test_work_for_a_six_word_prompt_and_a_four_token_reply(player, trail, kept, shared):
    shown = values(player, trail)

    assert shown["no-cache"] == str(6 + 7 + 8 + 9)
    assert (shown["kv-cache"], shown["prompt-cache"]) == (str(kept), str(shared))
    assert shown["prompt-cache-both"] == str(kept + shared)


@given(st.lists(st.sampled_from(ACTIONS), max_size=12))
def test_a_link_restores_the_frame_in_at_most_three_actions(player, trail):
    frame = player.frame(trail)

    assert player.frame([f"link:{frame['link']}"]) == frame
    assert len(player.figure.route(player.state(trail))) <= 3


@pytest.mark.parametrize("action", ["", "word:6", "word:-1", "word", "view:x", "mask:off"])
def test_an_unknown_action_is_refused(player, action):
    with pytest.raises(InputError, match="no action named"):
        player.state([action])


def test_a_publishers_words_stay_text(content, catalog):
    words = {"sentence": "<b> cat sat", "replacements": "a <i> ran", "opening_edit": 1}
    figure = Attention(content.engine_data["figures"]["attention"] | words, catalog)

    html = figure.draw(figure.opening())

    assert "&lt;b&gt;" in html
    assert "<b>" not in html
    assert "<i>" not in html


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"sentence": "Too short"}, "3 to 6 words"),
        ({"replacements": "The dog slept by my rug"}, "a different word for each"),
        ({"opening_edit": 6}, "counting from 0"),
        ({"layers": 1}, "from 2 to 4"),
    ],
)
def test_settings_that_cannot_make_the_point_are_refused(content, catalog, change, message):
    with pytest.raises(ValueError, match=message):
        Attention(content.engine_data["figures"]["attention"] | change, catalog)


def test_the_work_view_says_what_a_cell_is_wherever_it_is_drawn(bridge):
    assert "A cell is a token" in bridge.player("attention").frame(["view:work"])["html"]
