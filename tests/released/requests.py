"""The jobs in the stored databases, as a user's program submits them."""

import gatelearn

FRUIT = {
    "size": [1.5, 8.0, 1.2, 7.5, 2.0, 1.8, None, 6.9, 1.4, 2.2, 7.1, 1.9],
    "hue": ["red", "green", "red", "red", "green", "green"] * 2,
    "kind": ["cherry", "apple", "cherry", "apple", "grape", "grape"] * 2,
}
NOISY = gatelearn.Dataset(
    [[row * 7 % 11 / 4, row * 5 % 13 - 6.5, row % 3] for row in range(60)],
    ["yes" if (row * 7 % 11 > 5) != (row % 9 == 0) else "no" for row in range(60)],
)
SIGNED_XOR = gatelearn.Dataset([[-1, -1], [-1, 1], [1, -1], [1, 1]], [0, 1, 1, 0])


def fruit():
    return gatelearn.load(FRUIT, missing="mean")


def keyed(client, folder):
    """Jobs that a program finds again by submitting them again."""
    path = folder / "prices.csv"
    path.write_text("price;sold\n1,5;yes\n2,5;yes\n8,5;no\n?;no\n9,0;no\n")
    return [
        client.submit("nor", key="gate", seed=[1, 2]),
        client.submit(gatelearn.load(path, missing="drop"), key="file"),
        client.submit("nand", key="exercise", weights=0, bias=0),
        client.analyze("all:2", key="proofs", minimize=True, trials=10),
    ]
