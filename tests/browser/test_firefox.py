"""The main tests again in Firefox, which is driven through WebDriver BiDi."""

# ruff: noqa: F401

import pytest

from tests.browser.test_company import test_two_browsers_share_a_link_play_and_play_again
from tests.browser.test_lobby import test_the_lobby_leads_to_my_turns_my_invitations_and_open_tables
from tests.browser.test_phones import test_the_trick_the_hand_and_the_scores_are_seen_together
from tests.browser.test_play import (
    test_a_newcomer_plays_dragons_tail_after_two_clicks_and_to_the_end,
)
from tests.browser.test_proofs import test_the_browser_checks_the_log_and_its_own_receipts
from tests.browser.test_replay import (
    snoozer,
    test_keys_slider_rounds_and_autoplay_move_through_the_game,
)
from tests.browser.test_setting_up import (
    test_the_form_keeps_what_is_typed_and_allows_only_what_can_be_played,
)
from tests.programs import require_program


@pytest.fixture(scope="module")
def new_profile(playwright):
    browser = playwright.firefox.launch(
        channel="moz-firefox",
        executable_path=require_program("firefox-esr", "firefox-esr"),
        firefox_user_prefs={"ui.prefersReducedMotion": 1},
    )
    return browser.new_context
