-- What a lab would build on PostgreSQL, made as fast as we know how. Only live reservations are in
-- the exclusion constraint and the index of keys, so the past costs it little. It checks no quota
-- and no identity. psql sets :past.

CREATE TABLE placements (profile text, slot int, size int, PRIMARY KEY (profile, slot));
INSERT INTO placements
SELECT profile, unnest(slots), size FROM (VALUES
    ('1g.5gb', '{0,1,2,3,4,5,6}'::int[], 1), ('2g.10gb', '{0,2,4}', 2), ('3g.20gb', '{0,4}', 4),
    ('4g.20gb', '{0}', 4), ('7g.40gb', '{0}', 8)) AS profiles (profile, slots, size);

-- A cell is 8 * gpu + slot, so that one range stands for both the GPU and the slots.
CREATE TABLE reservations (
    id bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    tenant int NOT NULL,
    profile text NOT NULL,
    cells int4range NOT NULL,
    during int8range NOT NULL,
    key text COLLATE "C" NOT NULL,
    live boolean NOT NULL,
    EXCLUDE USING gist (during WITH &&, cells WITH &&) WHERE (live)
);
CREATE UNIQUE INDEX ON reservations (tenant, key) WHERE live;

CREATE TABLE audit (
    seq bigint GENERATED ALWAYS AS IDENTITY PRIMARY KEY,
    at timestamptz NOT NULL DEFAULT now(),
    reservation bigint NOT NULL,
    event text NOT NULL
);

INSERT INTO reservations (tenant, profile, cells, during, key, live)
SELECT n % 100, '1g.5gb', int4range(n % 512, n % 512 + 1), int8range(n * 150, n * 150 + 3600),
       md5(n::text), false
FROM generate_series(1, :past) AS n;
INSERT INTO audit (reservation, event)
SELECT id, event FROM reservations, unnest('{reserved,started,ended}'::text[]) AS event;

-- First fit on 64 GPUs. Returns the id, or NULL if there is no room.
CREATE FUNCTION reserve(wanted_tenant int, wanted_profile text, starts bigint, ends bigint,
                        wanted_key text) RETURNS bigint LANGUAGE plpgsql AS $$
DECLARE
    wanted int8range := int8range(starts, ends);
    taken int4multirange;
    place int4range;
    booked bigint;
    slots int[];
    width int;
BEGIN
    SELECT array_agg(slot ORDER BY slot), max(size) INTO slots, width
    FROM placements WHERE profile = wanted_profile;
    SELECT coalesce(range_agg(cells), '{}') INTO taken
    FROM reservations WHERE live AND during && wanted;

    FOR gpu IN 0..63 LOOP
        CONTINUE WHEN taken @> int4range(8 * gpu, 8 * gpu + 7);
        FOR i IN 1..cardinality(slots) LOOP
            place := int4range(8 * gpu + slots[i], 8 * gpu + slots[i] + width);
            CONTINUE WHEN taken && place;

            INSERT INTO reservations (tenant, profile, cells, during, key, live)
            VALUES (wanted_tenant, wanted_profile, place, wanted, wanted_key, true)
            ON CONFLICT DO NOTHING RETURNING id INTO booked;
            IF booked IS NOT NULL THEN
                INSERT INTO audit (reservation, event) VALUES (booked, 'reserved');
                RETURN booked;
            END IF;

            -- Either this is a retry, or another client took the place just now.
            SELECT id INTO booked FROM reservations
            WHERE live AND tenant = wanted_tenant AND key = wanted_key;
            IF booked IS NOT NULL THEN
                RETURN booked;
            END IF;
        END LOOP;
    END LOOP;
    RETURN NULL;
END
$$;
