"""node2vec with p = q = 1: random walks over a graph are sentences, and its nodes their words."""

import random

import networkx
import wordloom

graph = networkx.karate_club_graph()
rng = random.Random(1)


def walk(node: int, length: int) -> list[int]:
    path = [node]
    while len(path) < length:
        path.append(rng.choice(list(graph[path[-1]])))
    return path


model = wordloom.Word2Vec((walk(node, 20) for node in list(graph) * 50), vector_size=16, sg=1)
for leader in (0, 33):  # The club split in two, behind these members.
    print(leader, "is near", [node for node, _ in model.wv.most_similar(leader, topn=5)])
