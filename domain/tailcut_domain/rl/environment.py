"""A match behind PettingZoo's agent-environment cycle."""

import json
from collections.abc import Mapping
from itertools import chain
from operator import index
from typing import Any, ClassVar

import numpy as np
from gymnasium import spaces
from gymnasium.utils.seeding import np_random
from numpy.typing import NDArray
from pettingzoo import AECEnv

from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.messages import Action, as_json
from tailcut_domain.playout import Playout
from tailcut_domain.refusal import illegal, invalid
from tailcut_domain.registry import RULESETS
from tailcut_domain.rl import dragons_tail, snoozer

Observation = dict[str, NDArray[Any]]

_ENCODINGS = {"snoozer": snoozer.ENCODING, "dragons_tail": dragons_tail.ENCODING}


def env(
    ruleset: str,
    seats: int = 4,
    *,
    options: Mapping[str, object] | None = None,
    render_mode: str | None = None,
) -> "CardGame":
    """Return an environment for a ruleset. It begins with a random deal, as after `reset()`."""
    return CardGame(ruleset, seats, options or {}, render_mode)


class CardGame(AECEnv):  # type: ignore[misc]
    """A PettingZoo environment that plays a card game, with each seat as an agent."""

    metadata: ClassVar[dict[str, Any]] = {
        "name": "tailcut_v0",
        "render_modes": ["ansi", "human"],
        "is_parallelizable": False,
    }

    def __init__(
        self, ruleset: str, seats: int, options: Mapping[str, object], render_mode: str | None
    ) -> None:
        super().__init__()
        if render_mode not in (None, *self.metadata["render_modes"]):
            raise invalid("The render_mode is ansi, human or None.")
        if type(seats) is not int:
            raise invalid("Give the seats as a number, such as 4.")
        self.render_mode = render_mode
        self._options = dict(options)
        self._game = Playout(RULESETS.find(ruleset), seats, options, Chance(practice_seed("")))
        self._numbers = {key: number for number, key in enumerate(_ENCODINGS[ruleset].actions)}
        self._seeds, _ = np_random()
        self.possible_agents = [f"seat_{seat}" for seat in range(seats)]
        size, actions = len(self.observe("seat_0")["observation"]), len(self._numbers)
        self.action_spaces = {it: spaces.Discrete(actions) for it in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=spaces.Box(-1, 1, (size,), np.float32),
                action_mask=spaces.Box(0, 1, (actions,), np.int8),
            )
            for agent in self.possible_agents
        }
        self.reset()

    def observation_space(self, agent: str) -> spaces.Dict:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Discrete[np.int64]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: object = None) -> None:
        """Deal a new game. A seed gives `Match(seed=str(seed))`'s deals, and fixes later resets."""
        if seed is None:
            seed = int(self._seeds.integers(2**63))
        else:
            self._seeds, _ = np_random(index(seed))
        chance = Chance(practice_seed(str(seed)))
        self._game = Playout(self._game.ruleset, self._game.seats, self._options, chance)
        self.agents = self.possible_agents.copy()
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos: dict[str, dict[str, object]] = {agent: {} for agent in self.agents}
        self._move_on()

    def observe(self, agent: str) -> Observation:
        game, seat = self._game, self.possible_agents.index(agent)
        seen = game.ruleset.situation(game.options, game.state, seat)
        parts = _ENCODINGS[game.ruleset.name].observe(seen)
        mask = np.zeros(len(self._numbers), np.int8)
        mask[list(self._legal(seat))] = 1
        return {"observation": np.array([*chain(*parts.values())], np.float32), "action_mask": mask}

    def step(self, action: int | None) -> None:
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        seat = self._game.turn[0]
        if action is None or (chosen := self._legal(seat).get(index(action))) is None:
            raise illegal("masked_action", f"Action {action} is not in this turn's action_mask.")
        self._game.act(seat, chosen)
        self._move_on()
        if self.render_mode == "human":
            self.render()

    def legal_actions(self) -> dict[int, dict[str, Any]]:
        """Return each number that the agent in turn may play, with the API's action for it."""
        legal = self._legal(self.possible_agents.index(self.agent_selection))
        return {number: as_json(action) for number, action in legal.items()}

    def bot_action(self, bot: str = "heuristic") -> int:
        """Return the number that a built-in bot would play for the agent in turn."""
        game, bots = self._game, self._game.ruleset.bots
        if bot not in bots or not game.turn:
            raise invalid(f"While the game goes on, choose {', '.join(bots)}.")
        seen = game.ruleset.situation(game.options, game.state, game.turn[0])
        return self._numbers[_ENCODINGS[game.ruleset.name].key_of(game.ask(bot, seen.seat), seen)]

    def render(self) -> str | None:
        """Give the view with all cards as JSON: returned for `ansi`, and printed for `human`."""
        if self.render_mode is None:
            return None
        view = json.dumps(as_json(self._game.ruleset.view(self._game.state, "all")))
        if self.render_mode == "ansi":
            return view
        print(view)
        return None

    def close(self) -> None:
        """Do nothing. PettingZoo requires this method of an environment that renders."""

    def _legal(self, seat: int) -> dict[int, Action]:
        game, key_of = self._game, _ENCODINGS[self._game.ruleset.name].key_of
        seen = game.ruleset.situation(game.options, game.state, seat)
        return {self._numbers[key_of(action, seen)]: action for action in seen.legal_actions}

    def _move_on(self) -> None:
        if (outcome := self._game.outcome) is None:
            self.agent_selection = self.agents[self._game.turn[0]]
            return
        self.rewards = {
            it: 1 if seat in outcome.winners else -1 for seat, it in enumerate(self.agents)
        }
        self.terminations = dict.fromkeys(self.agents, True)
        self._accumulate_rewards()
        self.agent_selection = self.agents[0]
