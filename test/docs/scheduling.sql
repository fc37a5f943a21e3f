CREATE TABLE impressions (at timestamptz, customer_id bigint, bought bigint, shown bigint[]);

-- Customers from `first` on, with two tastes. `share` of them like item 1 best, and the others like item `rival`.
CREATE PROCEDURE add_customers(first int, customers int, share float8, rival int) LANGUAGE sql AS $$
  INSERT INTO impressions
  SELECT current_date - 1 - (row_number() OVER () % 20)::int + time '12:00', first + respondent,
         ranked[1]::bigint, ranked::bigint[]
  FROM mmnl_simulate(jsonb_build_object(
    'items', ARRAY[1, rival, 3, 4, 5], 'shares', ARRAY[share, 1 - share],
    'utilities', '[[2, -2, 1, 0, -1], [-2, 2, -1, 0, 1]]'::jsonb)::mmnl_model, customers, 8, 3, first)
$$;
CALL add_customers(0, 500, 0.7, 2);
