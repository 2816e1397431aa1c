"""Files that NetworkX and Graphviz write must be read as the graphs they hold.

The ids, the names, the weights and the weight of the minimum tree are compared.
The argument is the program built from examples/read_graph.rs.
"""

import csv
import json
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import networkx as nx
import scipy.io

SEEDS = 60
SAMPLES = Path(__file__).parent.parent / "tests" / "graph-files"
PLAIN_NAMES = ["Oslo", "Zürich", "lab-a", "x_1", "東京"]
ODD_NAMES = ["New York", "A & B", "<b>", "//a", "#1", "[x]", "{y}", "it's", "a;b"]


def random_graph(seed, names):
    """A connected graph. The seed decides if it has names, weights and directions."""
    rng = random.Random(seed)
    size = rng.randint(4, 30)
    graph = nx.random_labeled_tree(size, seed=seed)
    graph.add_edges_from(rng.sample(range(size), 2) for _ in range(rng.randint(0, 40)))
    if seed % 2:
        for _, _, data in graph.edges(data=True):
            data["weight"] = rng.choice([rng.randint(2, 99), rng.randint(9, 999) / 10])
    if seed % 3:
        nodes = rng.sample(range(1000), size)
    else:
        nodes = [f"{rng.choice(names)}{index}" for index in range(size)]
    graph = nx.relabel_nodes(graph, dict(enumerate(nodes)))
    return graph.to_directed() if seed % 5 == 0 else graph


def write_node_link(key):
    def write(graph, path):
        path.write_text(json.dumps(nx.node_link_data(graph, edges=key)))

    return write


def write_market(convert):
    def write(graph, path):
        with path.open("wb") as file:
            scipy.io.mmwrite(file, convert(graph))

    return write


def write_matrix(graph, path):
    rows = nx.to_numpy_array(graph).tolist()
    lines = [["", *graph], *([node, *row] for node, row in zip(graph, rows, strict=True))]
    path.write_text("".join(",".join(map(str, line)) + "\n" for line in lines))


def write_table(graph, path):
    with path.open("w", newline="") as file:
        links = graph.edges(data="weight", default="")
        csv.writer(file).writerows([("Source", "Target", "Weight"), *links])


def write_dimacs(graph, path):
    links = by_position(graph).edges(data="weight", default="")
    lines = [f"p sp {len(graph)} {len(links)}", *(f"a {a} {b} {w}" for a, b, w in links)]
    path.write_text("\n".join(lines))


def by_position(graph):
    return nx.convert_node_labels_to_integers(graph, first_label=1)


def without_weights(graph):
    bare = nx.Graph()
    bare.add_edges_from(graph.edges())
    return bare


def unchanged(graph):
    return graph


# For each format: its writer, the names that it can hold, and what it keeps of a graph.
FORMATS = {
    "graphml": (nx.write_graphml, ODD_NAMES + PLAIN_NAMES, unchanged),
    "gml": (nx.write_gml, ODD_NAMES + PLAIN_NAMES, unchanged),
    "edges.json": (write_node_link("edges"), ODD_NAMES + PLAIN_NAMES, unchanged),
    "links.json": (write_node_link("links"), ODD_NAMES + PLAIN_NAMES, unchanged),
    "net": (nx.write_pajek, ODD_NAMES + PLAIN_NAMES, unchanged),
    "dot": (nx.nx_pydot.write_dot, ["New York", "A & B", *PLAIN_NAMES], unchanged),
    "sparse.mtx": (write_market(nx.to_scipy_sparse_array), PLAIN_NAMES, by_position),
    "dense.mtx": (write_market(nx.to_numpy_array), PLAIN_NAMES, by_position),
    "csv": (write_matrix, PLAIN_NAMES, unchanged),
    "table.csv": (write_table, ["Kite [red]", "Mill-(old)", 'a, "b"', *PLAIN_NAMES], unchanged),
    "gr": (write_dimacs, PLAIN_NAMES, by_position),
    "edgelist": (nx.write_edgelist, PLAIN_NAMES, unchanged),
    "weighted": (nx.write_weighted_edgelist, PLAIN_NAMES, unchanged),
    "adjlist": (nx.write_adjlist, PLAIN_NAMES, without_weights),
}


def of_networkx(graph):
    """The ids, the names, the weight between each two that are linked, and the tree's."""
    edges = graph.edges(data="weight", default=1)
    are_ids = all(isinstance(node, int) for node in graph)
    tree = nx.minimum_spanning_tree(graph.to_undirected())
    return {
        "ids": set(graph) if are_ids else None,
        "names": set(map(str, graph)),
        "weights": {(frozenset(map(str, e[:2])), e[2]) for e in edges},
        "tree": round(tree.size(weight="weight"), 6),
    }


def read(program, path):
    """The same for a file, or else the refusal. Processes with names have no ids of their own."""
    found = json.loads(subprocess.check_output([program, path]))
    if error := found.get("error") or found["weight_error"]:
        return error
    name = {id: found["names"].get(str(id), str(id)) for id in found["ids"]}
    weights = found["weights"] or [(a, b, 1) for a, b in found["links"]]
    return {
        "ids": None if found["names"] else set(found["ids"]),
        "names": set(name.values()),
        "weights": {(frozenset([name[a], name[b]]), w) for a, b, w in weights},
        "tree": found["tree_weight"],
    }


def networkx_cases(folder):
    for seed in range(SEEDS):
        for ending, (write, names, keep) in FORMATS.items():
            graph, path = random_graph(seed, names), folder / f"{seed}.{ending}"
            write(graph, path)
            yield path, of_networkx(keep(graph))


def graphviz_cases(program, folder):
    written = [folder / f"{seed}.dot" for seed in range(10)]
    for path in sorted(SAMPLES.glob("*.dot")) + written:
        for output in ["canon", "dot", "xdot"]:
            rewritten = folder / f"{path.stem}.{output}.gv"
            subprocess.run(["dot", f"-T{output}", "-o", rewritten, path], check=True)
            yield rewritten, read(program, path)


def main(program):
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        cases = [*networkx_cases(folder), *graphviz_cases(program, folder)]
        wrong = 0
        for path, expected in cases:
            found = read(program, path)
            if found != expected or isinstance(found, str):
                wrong += 1
                print(f"{path.name}:\n  expected {expected}\n  found {found}")
    print(f"{len(cases) - wrong} of {len(cases)} files were read as they were written")
    return 1 if wrong else 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1]))
