"""Makes a small shop's database: `python examples/shop/generate.py shop.db`."""

import random
import sqlite3
import sys
from contextlib import closing
from pathlib import Path

DEPARTMENTS = ("garden", "kitchen", "office", "sports")
BRANDS, PRODUCTS, CUSTOMERS, LABELLED = 24, 240, 80, 32

SCHEMA = """
CREATE TABLE brand (id INTEGER PRIMARY KEY, country TEXT);
CREATE TABLE product (
    id INTEGER PRIMARY KEY, brand_id INTEGER REFERENCES brand (id), price REAL, department TEXT
);
CREATE TABLE customer (id INTEGER PRIMARY KEY, city TEXT);
CREATE TABLE purchase (
    customer_id INTEGER REFERENCES customer (id),
    product_id INTEGER REFERENCES product (id),
    quantity INTEGER,
    PRIMARY KEY (customer_id, product_id)
);
CREATE TABLE login (customer_id INTEGER REFERENCES customer (id), password_hash TEXT);
"""


def department_of(number):
    """The truth about a product, and the favourite of a brand or a customer."""
    return DEPARTMENTS[number % len(DEPARTMENTS)]


def main(path):
    draw = random.Random(0).random

    def pick(count, like):
        """One of 1 to `count`, which nine times in ten has the same department as `like`."""
        alike = draw() < 0.9
        numbers = [
            n for n in range(1, count + 1) if not alike or department_of(n) == department_of(like)
        ]
        return numbers[int(draw() * len(numbers))]

    customers = range(1, CUSTOMERS + 1)
    bought = sorted({(each, pick(PRODUCTS, each)) for each in customers for _ in range(15)})
    tables = {
        "brand": [(n, ("DE", "JP", "US")[n % 3]) for n in range(1, BRANDS + 1)],
        "product": [
            (
                n,
                pick(BRANDS, n),
                round(5 + 95 * draw(), 2),
                department_of(n) if n <= LABELLED else None,
            )
            for n in range(1, PRODUCTS + 1)
        ],
        "customer": [(n, ("Leeds", "Lyon", "Porto")[n % 3]) for n in customers],
        "purchase": [(*pair, 1 + int(3 * draw())) for pair in bought],
        "login": [(n, f"not-a-real-hash-{n}") for n in customers],
    }
    with closing(sqlite3.connect(path)) as database, database:
        database.executescript(SCHEMA)
        for name, rows in tables.items():
            database.executemany(
                f"INSERT INTO {name} VALUES ({', '.join('?' * len(rows[0]))})", rows
            )


if __name__ == "__main__":
    target = Path(sys.argv[1] if len(sys.argv) > 1 else "shop.db")
    if target.exists():
        sys.exit(f"{target} exists. Remove it, or give another name.")
    main(target)
