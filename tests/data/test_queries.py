"""SQL on data files: through the command, the connector, and both ways of loading."""

import json
import random
import sqlite3
import subprocess
import sys
from contextlib import asynccontextmanager, closing
from datetime import date, timedelta
from decimal import Decimal

import duckdb
import openpyxl
import pytest
from aiohttp import web
from aiohttp.test_utils import TestServer

from scout_agent.data.database import connected
from scout_agent.errors import SourceError, UsageError
from scout_agent.settings import Settings
from scout_agent.sources.connectors import data_cache, data_tables
from scout_agent.sources.connectors.connector import Hit
from scout_agent.sources.connectors.data import Data
from scout_agent.sources.query import run_query
from scout_agent.sources.reader import Reader

ORDERS = "Orders\n\nid,region,amount\n1,North,0.10\n2,North,0.20\n3,South,$7\nTotal,,7.30\n"
BY_REGION = "SELECT region, sum(amount) AS sales FROM orders GROUP BY 1 ORDER BY 1"


@pytest.fixture
def docs(tmp_path):
    (folder := tmp_path / "docs").mkdir()
    (folder / "orders.csv").write_text(ORDERS)
    return folder


def loaded(file, cache):
    """Its first table's columns, rows and doubts."""
    found = data_cache.load(file, cache)
    with connected(found.database, "500 MB") as connection:
        table = connection.sql("FROM t0")
        return table.columns, table.fetchall(), found.tables[0].doubts


@asynccontextmanager
async def connector(tmp_path, *paths):
    async with Reader(Settings.load()) as reader:
        data = Data(list(map(str, paths)), tmp_path / "cache", reader, lambda event: None)
        try:
            await data.prepare()
            yield data
        finally:
            await data.close()


def test_the_command_joins_every_format_and_leaves_duckdb_to_its_worker(docs):
    book = openpyxl.Workbook()
    book.active.title = "Heads"
    for row in (["region", "head"], ["North", "N"], ["South", "S"]):
        book.active.append(row)
    book.create_sheet("Other").append(["a", "b"])
    book["Other"].append(["x", 1])
    book.save(docs / "staff list.xlsx")
    (docs / "zips.jsonl").write_text('{"region": "North", "zip": "007"}\n{"region": "South"}\n')
    duckdb.sql(f"COPY (SELECT 'North' AS region, 2.5 AS rate) TO '{docs}/rates.parquet'")
    with closing(sqlite3.connect(docs / "shop.db")) as shop:
        shop.executescript("CREATE TABLE t(id, day); INSERT INTO t VALUES (1, '2024-01-31')")
    sql = (
        'SELECT head, zip, amount * rate AS due, day + 1 AS day FROM orders JOIN "staff list_Heads"'
        " USING (region) JOIN zips USING (region) JOIN rates USING (region) JOIN shop USING (id)"
    )
    script = "import sys; from scout_tui.cli import main\n"
    script += "try: main()\nfinally: assert 'duckdb' not in sys.modules"
    command = [sys.executable, "-c", script, "query", sql, "--docs", docs, "--json"]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    assert json.loads(done.stdout) == {
        "columns": ["head", "zip", "due", "day"],
        "rows": [["N", "007", 0.25, "2024-02-01"]],
    }
    assert done.stderr == "scout: orders: Left out as totals: row 7 “Total”.\n"


async def test_a_file_is_loaded_again_when_it_changes_and_can_be_forgotten(docs, tmp_path):
    sql, cache = "SELECT sum(amount), median(amount) FROM orders WHERE id < 3", tmp_path / "cache"
    assert (await run_query(sql, [str(docs)], cache)).rows == ((0.3, 0.15),)
    assert data_cache.cached(docs / "orders.csv", cache / "data")
    assert (cache / "data").stat().st_mode & 0o077 == 0
    (docs / "orders.csv").write_text("id,amount\n1,5\n")
    assert (await run_query(sql, [str(docs)], cache)).rows == ((5, 5),)
    data_cache.forget_data([str(docs)], cache)
    assert not list((cache / "data").iterdir())


def test_money_in_a_parquet_file_adds_up_exactly(tmp_path):
    rows = "SELECT 0.1::DOUBLE AS price, 1 / 3 AS share FROM range(3)"
    duckdb.sql(f"COPY ({rows}) TO '{tmp_path}/a.parquet'")
    assert loaded(tmp_path / "a.parquet", tmp_path / "cache")[1] == [(Decimal("0.1"), 1 / 3)] * 3


def test_files_of_one_name_are_told_apart(docs, tmp_path):
    for name in ("2024/sales.csv", "2025/sales.csv", "orders.tsv"):
        (docs / name).parent.mkdir(exist_ok=True)
        (docs / name).touch()
    stems = {file.stem for file in data_tables.local_files([str(docs)], tmp_path)}
    assert stems == {"2024_sales", "2025_sales", "orders_csv", "orders_tsv"}


async def test_a_file_past_the_limit_is_refused_unread(tmp_path):
    with (file := tmp_path / "huge.csv").open("w") as stream:
        stream.truncate(data_cache.LARGEST_FILE + 1)
    with pytest.raises(UsageError, match=r"huge\.csv: larger than 2 GB"):
        async with connector(tmp_path, file):
            pass


async def test_sql_can_only_read_the_tables(docs, tmp_path, monkeypatch):
    (secret := tmp_path / "secret.csv").write_text("a\n1\n")
    refusals = {
        "DELETE FROM orders": "only one SELECT",
        "SELECT 1; FROM orders": "only one SELECT",
        f"COPY orders TO '{tmp_path}/out.csv'": "only one SELECT",
        "SET enable_external_access = true": "only one SELECT",
        f"FROM orders, read_text('{secret}')": "read_text is not allowed",
        f"FROM orders, '{secret}'": "there is no table",
        f'FROM orders, (WITH "{secret}" AS (SELECT 1) SELECT 2), "{secret}"': "disabled",
        "FROM orders, enable_logging()": "not allowed",
        "SELECT 490 AS overdue": "must read a table",
        "SELECT amont FROM orders": 'Candidate bindings: "amount"',
        "SELECT list(repeat(region, 400000000)) FROM orders": "memory",
    }
    async with connector(tmp_path, docs) as data:
        for sql, message in refusals.items():
            with pytest.raises(SourceError, match=message):
                await data.act("query", {"sql": sql})
        monkeypatch.setattr(data_tables, "SECONDS_TO_QUERY", 0.3)
        with pytest.raises(SourceError, match="gave up"):
            await data.act(
                "query", {"sql": "SELECT sum(hash(range)) FROM orders, range(1e13::INT8)"}
            )
        monkeypatch.undo()
        assert await data.act("query", {"sql": BY_REGION})


async def test_a_result_is_a_source_that_can_be_run_again(docs, tmp_path):
    async with connector(tmp_path, docs) as data:
        assert '"orders" (orders.csv, 3 rows) Orders\n  "id" BIGINT: from 1 to 3' in data.overview()
        hit = await data.act("query", {"sql": BY_REGION, "title": "Sales by region"})
        result = await data.open(hit)
        long = await data.open(await data.act("query", {"sql": "FROM orders, range(100)"}))
    assert result.title == "orders.csv: Sales by region"
    assert result.text.startswith("| region | sales |\n| North | 0.3 |\n| South | 7 |\n\n")
    assert [(table.file, table.rows) for table in hit.metadata.query.tables] == [("orders.csv", 3)]
    assert "cut after 200 rows" in long.text
    (docs / "orders.csv").write_text("region,amount\nNorth,9\n")
    async with connector(tmp_path, docs) as data:
        again = await data.open(data.named(hit.url))
    assert (again.title, again.metadata.query.rows) == (result.title, (("North", 9),))


async def test_the_overview_is_bounded_and_any_table_can_be_queried(docs, tmp_path):
    wide = [[f"column {n}" for n in range(300)], ["1"] * 300]
    (docs / "wide.csv").write_text("\n".join(map(",".join, wide)))
    async with connector(tmp_path, docs) as data:
        assert "300 columns" in data.overview()
        assert len(data.overview()) < 5_000


async def test_a_data_file_from_the_web_is_public_and_never_hears_the_sql(tmp_path):
    asked = []

    async def serve(request):
        asked.append(request.path_qs)
        return web.Response(text=ORDERS, content_type="text/csv")

    (app := web.Application()).router.add_get("/orders", serve)
    async with TestServer(app) as server:
        async with connector(tmp_path) as data:
            assert not (data.is_private or data.actions())
            await data.reader.open(str(server.make_url("/orders")))
            hit = await data.act(data.actions()[0].name, {"sql": BY_REGION})
        async with connector(tmp_path) as data:
            with pytest.raises(SourceError, match="gone"):
                await data.open(Hit(hit.url, "made up by a model"))
            assert "| North | 0.3 |" in (await data.open(hit)).text
    assert asked == ["/orders"] * 2


SPELLINGS = {
    "plain": lambda n: f"{n}",
    "german": lambda n: f"{n:,} €".translate(str.maketrans(",.", ".,")),
    "accounts": lambda n: f"(${-n:,})" if n < 0 else f"${n:,}",
}


@pytest.mark.parametrize(
    ("spelling", "dates", "encoding"),
    [
        ("plain", "%Y-%m-%d", "utf-8"),
        ("german", "%d.%m.%y", "cp1252"),
        ("accounts", "%b %d, %Y", "utf-16"),
    ],
)
def test_a_large_file_is_read_as_a_small_one_is(spelling, dates, encoding, tmp_path, monkeypatch):
    chance, spelled = random.Random(1), SPELLINGS[spelling]
    lines, total = ["Sales;;;;", "", "Place;Day;Amount;Code;Rare"], 0
    for group in range(3):
        amounts = [Decimal(chance.randint(-9_999, 999_999)) / 100 for _ in range(2_000)]
        amounts[-1] += Decimal("0.001") * group  # finer than any that a sample has
        for n, amount in enumerate(amounts):
            day = (date(2024, 1, 1) + timedelta(n // 9)).strftime(dates)
            code, rare = ("007", "5") if (group, n) == (2, 1_500) else (n, "")
            lines.append(f'"Köln\n{n % 5}";{day};{spelled(amount)};{code};{rare}')
        lines += [f"Subtotal;;{spelled(sum(amounts))};;", ";;;;", "Place;Day;Amount;Code;Rare"]
        total += sum(amounts)
    lines += ["Bonn;soon;;1;", f";;{spelled(total)};;", "Source: our books"]
    (file := tmp_path / "sales[1].csv").write_text("\n".join(lines), encoding, newline="\r\n")
    small = loaded(file, tmp_path / "small")
    monkeypatch.setattr(data_cache, "LARGEST_IN_PYTHON", 0)
    columns, rows, doubts = loaded(file, tmp_path / "large")
    assert columns == ["Place", "Day", "Day (as written)", "Amount", "Code", "Rare"]
    assert (len(rows), sum(row[3] or 0 for row in rows)) == (6_001, total)
    assert [(row, other) for row, other in zip(rows, small[1], strict=True) if row != other] == []
    assert "“Day”: no date could be read in 1 cell (“soon”)." in doubts
