CREATE TABLE new_rankings AS
SELECT ranked FROM mmnl_simulate('{"items": ["a", "b", "c", "d", "e", "f", "g", "h"], "shares": [0.6, 0.4],
  "utilities": [[1.5, 1, 0.5, 0, 0, -0.5, -1, -1.5], [0, -1, 1.5, -1.5, 1, -0.5, 0.5, 0]]}', 5000, 1, 8, 1);
