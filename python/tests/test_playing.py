import copy
import pickle
import signal
import threading
from xml.etree import ElementTree

import pytest

import vibria


def test_a_game_is_played_taken_back_and_ended():
    game = vibria.Game("chess")
    for move in ["f3", "e7e5", "g4"]:
        game.play(move)
    assert game.result() is None and not game.white_to_move
    game.play("Qh4#")
    assert (game.result(), game.ending(), game.legal_moves()) == (-1, "checkmate", [])
    assert "Black wins" in ElementTree.fromstring(game._repr_svg_())[0].text
    game.undo()
    assert game.moves == ["f2f3", "e7e5", "g2g4"] and "d8h4" in game.legal_moves()
    assert vibria.Game("chess", position=game.position).legal_moves() == game.legal_moves()


@pytest.mark.parametrize("name", vibria.GAMES)
def test_a_copy_has_the_whole_game_and_goes_its_own_way(name, random_games):
    for game in random_games(name, 2):
        for other in [copy.deepcopy(game), pickle.loads(pickle.dumps(game))]:
            assert (other.moves, other.position) == (game.moves, game.position)
            other.play(other.legal_moves()[0])
            assert other.position != game.position


@pytest.mark.parametrize("name", vibria.GAMES)
@pytest.mark.parametrize("player", ["net,nodes=100", "hybrid,nodes=300"])
def test_the_package_and_the_program_choose_the_same_moves(name, player, run, random_games):
    games = random_games(name, 5)
    script = "".join(f"ucinewgame\nposition startpos moves {' '.join(game.moves)}\ngo\n" for game in games)
    answers = [line.split()[1] for line in run(f"uci {name} {player}", text=script).splitlines() if "bestmove" in line]
    assert [vibria.Player(name, player).choose(game) for game in games] == answers


def test_a_net_sees_a_win_for_the_side_to_move():
    game = vibria.Game("connect4", "121212")
    value, policy = vibria.Net("connect4").evaluate(game)
    assert value > 0.8 and max(policy, key=policy.get) == "1"
    assert list(policy) == game.legal_moves() and sum(policy.values()) == pytest.approx(1)


def test_a_seed_repeats_a_players_chances():
    def choices(seed):
        player = vibria.Player("cescacs", "random", seed)
        return [player.choose(vibria.Game("cescacs")) for _ in range(10)]

    assert choices(1) == choices(1) != choices(2)
    assert choices(None) != choices(None)


def test_other_threads_run_during_a_search_and_ctrl_c_ends_it():
    # A shell starts a background job with the signal ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    main_thread = threading.get_ident()
    player = vibria.Player("cescacs", "alphabeta,ms=60000")
    # The timer's thread needs the interpreter's lock to send this.
    threading.Timer(0.5, signal.pthread_kill, [main_thread, signal.SIGINT]).start()
    answers = []
    with pytest.raises(KeyboardInterrupt):
        answers.append(player.choose(vibria.Game("cescacs")))
    assert answers == []


@pytest.mark.parametrize(
    ("mistake", "error", "words"),
    [
        (lambda: vibria.Game("conect4"), ValueError, "connect4"),
        (lambda: vibria.Game("chess", "8/8"), ValueError, "position"),
        (lambda: vibria.Game("connect4").play("8"), ValueError, "legal"),
        (lambda: vibria.Game("connect4").play(4), TypeError, "str"),
        (lambda: vibria.Game("connect4", "1212121").play("3"), ValueError, "over"),
        (lambda: vibria.Game("chess").undo(), IndexError, "no move"),
        (lambda: vibria.Net("chess", "missing"), FileNotFoundError, "missing"),
        (lambda: vibria.Net("chess", __file__), ValueError, "test_playing"),
        (lambda: vibria.Net("chess").evaluate(vibria.Game("connect4")), ValueError, "not chess"),
        (lambda: vibria.Player("chess", "net,node=1"), ValueError, "nodes"),
        (lambda: vibria.Player("connect4").choose(vibria.Game("connect4", "1212121")), ValueError, "over"),
        (lambda: vibria.Encoder("chess", "planes", 99), ValueError, "99"),
        (lambda: vibria.read_games("missing"), FileNotFoundError, "missing"),
    ],
)
def test_a_mistake_raises_an_ordinary_exception(mistake, error, words):
    with pytest.raises(error, match=words):
        mistake()
