import hmac
from collections import Counter

from tailcut_domain.cards import DECK
from tailcut_domain.chance import Chance, Dice, commitment, practice_seed

SEED = bytes(range(32))


def test_a_shuffle_follows_the_specified_algorithm():
    stream = b"".join(hmac.digest(SEED, b"chance:a,,b:deal/1:%d" % n, "sha256") for n in range(7))
    pile = list(DECK)
    for place in range(52):
        other = place + int.from_bytes(stream[4 * place :][:4]) % (52 - place)
        pile[place], pile[other] = pile[other], pile[place]
    assert Chance(SEED, ("a", "", "b")).dice("deal/1").shuffle(DECK) == tuple(pile)


def test_words_that_would_bias_a_draw_are_skipped():
    assert Dice(iter([2**32 - 1, 7])).below(3) == 1
    assert Dice(iter([2**32 - 2])).below(3) == 2
    assert Dice(iter([2**32 - 1])).below(4) == 3
    assert Dice(iter([3 * 10**9, 5])).below(3 * 10**9) == 5
    assert Dice(iter([2**32 - 1, 7, 2**32 - 1, 0])).shuffle("abc") == ("b", "c", "a")


def test_every_order_is_about_as_likely():
    dice = Chance(SEED).dice("test")
    counts = Counter(dice.shuffle("abc") for _ in range(6000))
    assert len(counts) == 6 and all(900 < count < 1100 for count in counts.values())


def test_the_seed_the_label_and_each_seats_entropy_all_matter():
    entropies = [("ab", ""), ("a", "b"), ("", "ab")]
    sources = [Chance(seed, entropy) for seed in (SEED, bytes(32)) for entropy in entropies]
    shuffles = {chance.dice(label).shuffle(DECK) for chance in sources for label in "xyx"}
    assert len(shuffles) == 12


def test_the_commitment_and_a_practice_seed_are_sha_256():
    abc = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
    assert commitment(b"abc") == practice_seed("abc").hex() == abc


def test_printing_chance_does_not_show_the_seed():
    assert "hush" not in repr(Chance(b"hush"))
