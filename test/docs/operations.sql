-- The role that the settings are given to.
CREATE ROLE refitter;
