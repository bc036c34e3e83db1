-- Crashes from `segvmon record --events`, for ClickHouse 18.16 and later. See segvmon-fleet(7).

CREATE DATABASE IF NOT EXISTS segvmon;

-- Only `event` is inserted: the line as it is, so a key that has no column is not lost.
CREATE TABLE IF NOT EXISTS segvmon.crashes
(
    event        String,
    uuid         UUID     MATERIALIZED toUUID(visitParamExtractString(event, 'uuid')),
    time         DateTime MATERIALIZED toDateTime(replaceOne(substring(visitParamExtractString(event, 'time'), 1, 19), 'T', ' '), 'UTC'),
    signature    String   MATERIALIZED visitParamExtractString(event, 'signature'),
    fingerprint  String   MATERIALIZED visitParamExtractString(event, 'fingerprint'),
    -- A program without symbols has no fingerprint.
    bug          String   MATERIALIZED if(fingerprint = '', signature, fingerprint),
    host         String   MATERIALIZED visitParamExtractString(substring(event, position(event, '"host":')), 'name'),
    cpu          UInt32   MATERIALIZED toUInt32(visitParamExtractUInt(event, 'logical_number')),
    unit         String   MATERIALIZED visitParamExtractString(substring(event, position(event, '"service":')), 'name'),
    container_id String   MATERIALIZED visitParamExtractString(substring(event, position(event, '"container":')), 'id'),
    pod_uid      String   MATERIALIZED visitParamExtractString(event, 'uid'),
    program      String   MATERIALIZED visitParamExtractString(substring(event, position(event, '"executable":')), 'name'),
    build_id     String   MATERIALIZED visitParamExtractString(event, 'gnu'),
    function     String   MATERIALIZED visitParamExtractString(substring(event, position(event, '"code":')), 'name'),
    abridged     UInt8    MATERIALIZED visitParamExtractBool(event, 'abridged'),
    cause        String   MATERIALIZED visitParamExtractString(event, 'type'),
    summary      String   MATERIALIZED visitParamExtractString(event, 'message')
)
-- A repeat is dropped whenever parts merge. Until then, the views count each uuid once.
ENGINE = ReplacingMergeTree
PARTITION BY toYYYYMM(time)
ORDER BY (bug, uuid);

-- A row for each bug, whichever builds and hosts have it.
CREATE VIEW IF NOT EXISTS segvmon.bugs AS
SELECT
    bug,
    uniqExact(uuid)        AS crashes,
    uniqExact(host)        AS hosts,
    uniqExact(build_id)    AS builds,
    min(time)              AS first_seen,
    max(time)              AS last_seen,
    argMin(build_id, time) AS first_build,
    argMax(program, time)  AS last_program,
    -- An abridged record's verdict may be vaguer.
    argMax(summary, if(abridged, 0, toUInt32(time))) AS last_summary
FROM segvmon.crashes
GROUP BY bug;

-- A bad core has many different bugs, which its neighbours do not.
CREATE VIEW IF NOT EXISTS segvmon.cpus AS
SELECT
    host,
    cpu,
    uniqExact(uuid)                                AS crashes,
    uniqExact(bug)                                 AS bugs,
    uniqExactIf(uuid, cause = 'impossible_fault')  AS impossible
FROM segvmon.crashes
GROUP BY host, cpu;
