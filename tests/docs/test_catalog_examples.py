"""The settings and commands that the manual gives for each catalog work as they are printed."""

from tests.harness.servers import HOST


def load(manual, page, mark):
    manual.put("lake.properties", manual.example(page, mark))
    manual.shell(manual.example(page, "calve ingest --properties-file"))
    return manual.count("lake.shop.orders", "--properties-file lake.properties")


def test_the_default_and_a_hadoop_catalog(manual):
    manual.stand_ins["/abs"] = str(manual.folder)
    manual.shell("calve ingest orders.csv shop.orders")
    scan = "print(catalog.load_table('shop.orders').scan().count())"
    manual.put("read.py", manual.example("catalogs", "SqlCatalog") + scan)
    assert manual.shell("python read.py") == "2\n"
    manual.put("spark.properties", manual.example("catalogs", "jdbc:sqlite"))
    assert manual.count("default.shop.orders", "--properties-file spark.properties") == 2
    manual.shell(manual.example("catalogs", "type=hadoop"))
    assert (manual.folder / "lake/db/t/metadata/v1.metadata.json").exists()


def test_glue(on_s3, glue):
    commands = on_s3.example("catalogs", "--catalog glue")
    assert " 2 |" in on_s3.shell(commands)


def test_jdbc(on_s3, postgres):
    on_s3.stand_ins |= {
        "jdbc:postgresql://.*": postgres.url,
        "=loader": f"={postgres.user}",
        r"\.\.\.": postgres.password,
    }
    assert load(on_s3, "jdbc-catalog", "jdbc.password") == 2


def test_rest(manual, rest_server):
    """The server has no login of its own; tests/rest has those."""
    catalog = rest_server.on_disk(manual.folder / "lake")
    manual.stand_ins |= {
        "https://catalog.example.com/api/catalog": catalog.uri,
        ".*CLIENT_ID.*": "",
    }
    assert load(manual, "rest", "vended-credentials") == 2


def test_hive(manual, hive):
    manual.stand_ins["metastore.internal:9083"] = f"{HOST}:{hive.port}"
    manual.put("hive.properties", manual.example("hive", "SparkSessionCatalog"))
    manual.shell("calve ingest --properties-file hive.properties orders.csv shop.orders")
    assert " 2 |" in manual.shell(manual.example("hive", "calve sql"))
