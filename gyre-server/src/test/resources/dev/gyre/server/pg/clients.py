"""Reads the table people through the proxy whose URL is the argument, and prints a line for each driver that passes."""
import sys
from datetime import date
from decimal import Decimal

import pandas
import psycopg
import sqlalchemy

url = sys.argv[1]

with psycopg.connect(url) as connection:
    for binary in (False, True):
        for prepare in (False, True):
            row = connection.cursor(binary=binary).execute(
                "SELECT * FROM people WHERE name = %s AND age > %s AND balance > %b AND joined = %s AND member = %s",
                ("O'Neil", 50.5, Decimal("-0.08"), date(2021, 6, 1), False),
                prepare=prepare,
            ).fetchall()
            assert row == [("O'Neil", 51, Decimal("-0.07"), date(2021, 6, 1), False)], row
    try:
        connection.execute("SELECT nme FROM people")
        raise AssertionError("no error")
    except psycopg.errors.UndefinedColumn:
        connection.rollback()
    frame = pandas.read_sql("SELECT SUM(age) AS total FROM people", connection)
    assert frame.total.tolist() == [114], frame
print("psycopg ok")

for driver in ["psycopg2"] if sqlalchemy.__version__.startswith("1.") else ["psycopg2", "psycopg"]:
    engine = sqlalchemy.create_engine(url.replace("postgresql", "postgresql+" + driver))
    inspector = sqlalchemy.inspect(engine)
    assert inspector.get_table_names() == ["people"]
    assert inspector.get_view_names() == []
    assert "public" in inspector.get_schema_names()
    metadata = sqlalchemy.MetaData()
    metadata.reflect(engine)
    people = metadata.tables["people"]
    types = [str(column.type) for column in people.columns]
    assert types == ["TEXT", "BIGINT", "NUMERIC(10, 2)", "DATE", "BOOLEAN"], types
    query = sqlalchemy.select(people.c.name).where(people.c.joined > date(2020, 1, 1), people.c.name != "x")
    assert pandas.read_sql(query.order_by(people.c.age.desc()).limit(1), engine).name.tolist() == ["O'Neil"]
    assert pandas.read_sql_table("people", engine).shape == (4, 5)
    frame = pandas.read_sql("SELECT name, age FROM people WHERE age < %(most)s", engine, params={"most": 40})
    assert frame.to_dict("list") == {"name": ["Ann", "Bob"], "age": [34, 29]}, frame
    assert frame.age.dtype == "int64", frame.dtypes
    print(driver, "ok")
