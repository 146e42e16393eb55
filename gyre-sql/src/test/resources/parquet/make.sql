-- Writes the files of this folder: duckdb < make.sql
CREATE TABLE typed (
    n BIGINT, small UTINYINT, wide UINTEGER, huge UBIGINT, price DECIMAL(9, 2), mid DECIMAL(18, 4), fine DECIMAL(38, 10),
    day DATE, clock TIMESTAMP, nanos TIMESTAMP_NS, moment TIMESTAMPTZ, late BOOLEAN, city VARCHAR, "a.b" FLOAT, ratio DOUBLE);
INSERT INTO typed VALUES
    (-9223372036854775808, 255, 4294967295, 18446744073709551615, -0.05, 1.5, -9999999999999999999999999999.9999999999,
     '1969-12-31', '1969-12-31 23:59:59.999999', '2024-02-29 01:02:03.000000001', '2024-06-01 12:00:00+02', true, 'Málaga', 0.1, 0.30000000000000004),
    (NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL, NULL),
    (7, 0, 0, 0, 12, 0, 0, '2024-02-29', '2024-01-01', '1969-12-31 23:59:59.5', '1970-01-01 00:00:00+00', false, '', 2.5, 1e3);
COPY typed TO 'snappy.parquet' (COMPRESSION snappy);
COPY typed TO 'gzip.parquet' (COMPRESSION gzip);
COPY typed TO 'zstd.parquet' (COMPRESSION zstd, PARQUET_VERSION v2);
COPY (SELECT 1 AS id, [1, 2] AS tags, {'x': 1} AS point, 'nan'::DOUBLE AS odd, 5 AS "a.b") TO 'nested.parquet';
COPY (SELECT 1 AS id) TO 'lz4.parquet' (COMPRESSION lz4);
