"""A warm recall with the embedding model, beside the same recall without it."""

import random

import numpy as np

from kronicle_shims.memory.recall import embedding, nearness
from kronicle_shims.store.workspace import Workspace
from tests.bench import recall
from tests.bench.stores import WORDS
from tests.bench.timing import Run, Timed, compare, interleave
from tests.support import mcp, programs
from tests.support.sandbox import KRONICLE


class ByWords:
    """Stands in for the model while the store is filled, which would take it a quarter of an hour.

    A block's vector is the mean of the model's vectors for its words. Queries go through the model itself.
    """

    def __init__(self, model):
        self.name, self._model = model.name, model
        self._words = {word: model.embed(word) for word in WORDS}

    def embed(self, text):
        known = [self._words[word] for word in text.rstrip(".").split() if word in self._words]
        return np.mean(known, axis=0) if known else self._model.embed(text)


def run(root):
    project = recall.filled(root)
    with Workspace(str(project.sandbox.data)) as workspace:
        nearness.make_vectors(workspace, ByWords(embedding.load(programs.model())), lambda *_: None)
    with_model = {"XDG_CONFIG_HOME": root / "with-model"}
    (root / "with-model/kronicle").mkdir(parents=True)
    project.kronicle("setup", "--semantic", "--model", programs.model(), **with_model).ok()
    pick = random.Random(0)
    kinds = {
        "12 hits": lambda: pick.choice(WORDS),
        "no hits and 12 related blocks": lambda: f"How does {pick.choice(WORDS)} affect the lunch menu?",
        "12 related blocks, where words alone find nothing": lambda: (
            f"{pick.choice(WORDS)[::-1]}x{pick.choice(WORDS)}"
        ),
    }
    with mcp.over_stdio(project, **with_model) as ours, mcp.over_stdio(project) as plain:
        channels = [len(client.call("recall", query="first")["channels"]) for client in (ours, plain)]
        assert channels == [3, 1]
        for kind, query in kinds.items():
            times = Timed(), Timed()
            for number in range(100):
                asked = query()
                for name, client, timed in zip("ab", (ours, plain), times, strict=True):
                    timed.samples.append(
                        recall.timed(client, "recall", query=asked, actor_id=f"{name}{number}")
                    )
            compare(f"A recall with the model over 100,000 blocks: {kind}", times[0], "without", times[1], 3)
    argv = [KRONICLE, "recall", kinds["no hits and 12 related blocks"]()]
    runs = [Run(argv, project.sandbox.environment(env), project.path) for env in (with_model, {})]
    interleave(*runs, rounds=15)
    compare("The same from the command line, which loads the model each time", runs[0], "without", runs[1], 3)
