-- The tables that docs/reference/using-models.md assumes are those of the shop in docs/guides/examples.md.
\i test/docs/examples.sql
