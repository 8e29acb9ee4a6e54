CREATE TABLE db.t (id INT, name STRING, n INT);
INSERT INTO db.t VALUES (1, 'a', 1), (2, 'b', 1), (2, 'b', 2), (2, 'b', 3), (3, 'c', 1), (3, 'c', 9), (4, 'd', 9), (5, 'e', 1), (NULL, 'f', 1);
CREATE TEMPORARY VIEW s AS SELECT * FROM VALUES (1, 'A', '10', 'U'), (2, 'B', '20', 'U'), (3, 'C', '30', 'U'), (4, 'D', 'not a number', 'U'), (5, 'E', 'nor this', 'D'), (6, 'F', '60', 'I'), (7, 'G', 'nor this', 'X') AS s(id, name, n, op);
MERGE INTO db.t USING s ON t.id = s.id
WHEN MATCHED AND op = 'D' THEN DELETE
WHEN MATCHED AND t.n < 9 THEN UPDATE SET id = s.id, name = s.name, n = CAST(s.n AS INT)
WHEN NOT MATCHED AND op = 'I' THEN INSERT (id, name, n) VALUES (s.id, s.name, CAST(s.n AS INT));
SELECT * FROM db.t;
MERGE INTO db.t USING s ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = s.id, name = 'again', n = CAST(s.n AS INT);
SELECT * FROM db.t;
MERGE INTO db.t USING (SELECT 1 AS low, 3 AS high) s ON t.id BETWEEN low AND high WHEN MATCHED AND t.id = 1 THEN UPDATE SET id = 10, name = 'one', n = low WHEN MATCHED THEN UPDATE SET id = 20, name = 'more', n = high;
SELECT * FROM db.t;
MERGE INTO db.t USING (SELECT 20 AS id) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET id = s.id, name = (SELECT max(name) FROM VALUES ('x'), ('y') AS v(name)), n = aggregate(array(1, 2), s.id, (sum, x) -> sum + x);
SELECT * FROM db.t;
MERGE INTO db.t USING (SELECT 20 AS id, 'x' AS name, 1 AS n UNION ALL SELECT 20, 'y', 2) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *;
MERGE INTO db.t USING (SELECT 99 AS id, 'x' AS name, 1 AS n) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET * WHEN NOT MATCHED BY SOURCE AND id IS NULL THEN UPDATE SET n = n + 1;
SELECT * FROM db.t;
CREATE TABLE db.many (id BIGINT, name STRING) PARTITIONED BY (bucket(3, id)) TBLPROPERTIES ('write.merge.mode' = 'merge-on-read');
INSERT INTO db.many SELECT id % 7000, 'old' FROM range(20000);
MERGE INTO db.many t USING (SELECT id, concat('new', id) AS name FROM range(9000) WHERE id % 5 > 0) s ON t.id = s.id WHEN MATCHED AND t.id % 3 > 0 THEN UPDATE SET * WHEN NOT MATCHED THEN INSERT *;
SELECT name = 'old', count(*), count(DISTINCT id), sum(id), sum(crc32(concat(id, name))) FROM db.many GROUP BY 1;
CREATE TABLE db.v3 (id BIGINT, name STRING) TBLPROPERTIES ('format-version' = '3');
INSERT INTO db.v3 SELECT /*+ COALESCE(1) */ id % 2, 'old' FROM range(4);
MERGE INTO db.v3 t USING (SELECT 1L AS id, 'new' AS name) s ON t.id = s.id WHEN MATCHED THEN UPDATE SET *;
SELECT *, _row_id, _last_updated_sequence_number FROM db.v3;
