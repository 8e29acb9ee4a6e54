"""Catalog settings, in the keys that Spark and Calve share."""

from pathlib import Path

from tests.harness.databases import Database


def hadoop_catalog_settings(name: str, warehouse: Path | str) -> dict[str, str]:
    """The keys that define a Hadoop catalog, for Spark and for Calve alike."""
    prefix = f"spark.sql.catalog.{name}"
    return {
        prefix: "org.apache.iceberg.spark.SparkCatalog",
        f"{prefix}.type": "hadoop",
        f"{prefix}.warehouse": str(warehouse),
        f"{prefix}.cache-enabled": "false",
    }


def sqlite_catalog_settings(warehouse: Path) -> dict[str, str]:
    """The keys with which Spark opens Calve's default catalog.

    The catalog's name is part of each row's key, so Spark too must call it `default`.
    """
    prefix = "spark.sql.catalog.default"
    return {
        prefix: "org.apache.iceberg.spark.SparkCatalog",
        f"{prefix}.type": "jdbc",
        f"{prefix}.uri": f"jdbc:sqlite:{warehouse}/catalog.db",
        f"{prefix}.warehouse": str(warehouse),
        f"{prefix}.cache-enabled": "false",
    }


def jdbc_catalog_settings(name: str, database: Database, warehouse: Path) -> dict[str, str]:
    """The keys that define a JDBC catalog on PostgreSQL or MySQL."""
    prefix = f"spark.sql.catalog.{name}"
    return {
        prefix: "org.apache.iceberg.spark.SparkCatalog",
        f"{prefix}.type": "jdbc",
        f"{prefix}.uri": database.url,
        # Or else Java takes the tables of MySQL's other databases for this one's.
        f"{prefix}.jdbc.nullDatabaseMeansCurrent": "true",
        f"{prefix}.jdbc.user": database.user,
        f"{prefix}.jdbc.password": database.password,
        f"{prefix}.warehouse": str(warehouse),
        f"{prefix}.cache-enabled": "false",
    }
