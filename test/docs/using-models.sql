-- The tables that docs/using-models.md assumes are those of the shop in docs/examples.md.
\i test/docs/examples.sql
