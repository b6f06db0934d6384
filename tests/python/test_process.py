"""As one part of a Python process: signals, threads, forks, terminals and notebooks."""

import multiprocessing
import os
import pty
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbclient
import nbformat
import networkx
import numpy as np
import pytest
import wordloom

EXAMPLES = Path(__file__).parents[2] / "apps/examples"
ENDLESS = "wordloom.Word2Vec([list('abcdefgh')] * 2000, epochs=10**6, workers=2)"


def test_the_users_exception_comes_out_as_it_is(sentences):
    error = LookupError("mine")

    def corpus():
        yield from sentences
        raise error

    def callback(_):
        raise error

    for call in (
        lambda: wordloom.Word2Vec(corpus()),
        lambda: wordloom.train(sentences, on_epoch=callback),
    ):
        with pytest.raises(LookupError) as caught:
            call()
        assert caught.value is error


@pytest.mark.parametrize("call", [ENDLESS, "wordloom.Word2Vec(itertools.repeat([]))"])
def test_ctrl_c_stops_it(call):
    """The signal comes from another thread, which runs only if the lock is free."""
    timer = "threading.Timer(0.5, os.kill, (os.getpid(), 2)).start()"
    code = f"import itertools, os, threading, wordloom; {timer}; {call}"
    assert (
        subprocess.run([sys.executable, "-c", code], timeout=60, check=False).returncode
        == -signal.SIGINT
    )


def test_python_may_exit_while_a_daemon_thread_trains():
    code = f"threading.Thread(target=lambda: {ENDLESS}, daemon=True).start(); time.sleep(0.5)"
    subprocess.run(
        [sys.executable, "-c", f"import threading, time, wordloom; {code}"], timeout=60, check=True
    )


def train_and_search(sentences):
    large = wordloom.KeyedVectors(100)
    large.add_vectors(range(3000), np.random.default_rng(1).normal(size=(3000, 100)))
    vectors = wordloom.Word2Vec(sentences, epochs=3).wv
    wordloom.Word2Vec(sentences, epochs=3, workers=2)
    return vectors.vectors.tobytes(), large.most_similar(5)


def test_threads_and_forks_get_the_same_results(sentences):
    expected = train_and_search(sentences)
    with ThreadPoolExecutor(2) as threads:
        assert list(threads.map(train_and_search, [sentences] * 4)) == [expected] * 4
    with multiprocessing.get_context("fork").Pool(2) as forks:
        assert forks.map_async(train_and_search, [sentences] * 4).get(120) == [expected] * 4


def test_a_terminal_shows_progress():
    ours, theirs = pty.openpty()
    with subprocess.Popen(
        [sys.executable, "-c", f"import wordloom; {ENDLESS}"], stderr=theirs
    ) as child:
        os.close(theirs)
        shown = os.read(ours, 1000)
        child.kill()
    assert shown.startswith(b"\r") and (b"epoch" in shown or b"reading" in shown)


def test_the_notebook_runs():
    if "WORDLOOM_DATA" not in os.environ:
        pytest.skip("it needs WORDLOOM_DATA")
    notebook = nbclient.execute(nbformat.read(EXAMPLES / "tour.ipynb", 4))
    outputs = [output for cell in notebook.cells for output in cell.get("outputs", ())]
    assert sum("<iframe" in output.get("data", {}).get("text/html", "") for output in outputs) == 1
    assert any(output.output_type == "display_data" for output in outputs)  # The progress.
    assert not [output for output in outputs if output.output_type == "stream"]


def test_node2vec_finds_the_two_clubs():
    club = networkx.karate_club_graph().nodes("club")
    lines = subprocess.check_output([sys.executable, EXAMPLES / "node2vec.py"], text=True)
    assert len(lines.splitlines()) == 2
    for line in lines.splitlines():
        leader, near = line.split(" is near ")
        assert {club[int(node)] for node in near.strip("[]").split(",")} == {club[int(leader)]}
